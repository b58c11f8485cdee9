package topology_test

import (
	"math"
	"strings"
	"testing"

	"stormtui/engine/topology"
)

func TestPackedValuesKeepTheirBytes(t *testing.T) {
	big, _ := topology.ParseInt("18446744073709551616")
	for packed, v := range map[string]topology.Value{
		"\x00":     {},
		"\x01":     topology.Bool(false),
		"\x02":     topology.Bool(true),
		"\x03\x0d": topology.Int(-7),
		"\x04\x0d": topology.Long(-7),
		"\x04" + strings.Repeat("\xff", 9) + "\x01": topology.Int(math.MinInt64),
		"\x05\x00\x00\x00\x00\x00\x00\x28\x40":      topology.Float(12),
		"\x06\x02a\xff":                             topology.String("a\xff"),
		"\x07\x1418446744073709551616":              big,
		"\x08\x02\x00\x09\x01\x01k\x02":             topology.List(topology.Value{}, topology.Object(topology.Map{{Key: "k", Value: topology.Bool(true)}})),
	} {
		if got := string(v.AppendPacked(nil)); got != packed {
			t.Errorf("%s is packed as %q, want %q", v, got, packed)
		}
		got, rest, ok := topology.Unpack(packed + "more")
		if !ok || rest != "more" || !got.Equal(v) || got.IsLong() != v.IsLong() {
			t.Errorf("%q is unpacked as %s, %q, %v", packed, got, rest, ok)
		}
		for n := range len(packed) {
			if _, _, ok := topology.Unpack(packed[:n]); ok {
				t.Errorf("%q is cut short, and was unpacked", packed[:n])
			}
		}
	}
}
