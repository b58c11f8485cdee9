package topology_test

import (
	"testing"

	"stormtui/engine/topology"
)

func TestMatch(t *testing.T) {
	text, twelve := topology.String, topology.Int(12)
	big, _ := topology.ParseInt("100000000000000000000")
	for _, c := range []struct {
		a, b topology.Value
		// from is the first Match under which they are one key, or past the last.
		from topology.Match
	}{
		{twelve, twelve, topology.MatchJava},
		{twelve, topology.Long(12), topology.MatchNumbers},
		{twelve, topology.Float(12), topology.MatchNumbers},
		{big, topology.Float(1e20), topology.MatchNumbers},
		{twelve, text("12"), topology.MatchText},
		{big, text("100000000000000000000"), topology.MatchText},
		{topology.Float(-1.5), text("-1.5"), topology.MatchText},
		{topology.Bool(true), text("true"), topology.MatchText},
		{twelve, text("012"), topology.MatchText + 1},
		{twelve, text("+12"), topology.MatchText + 1},
		{topology.Int(0), text("-0"), topology.MatchText + 1},
		{topology.Value{}, text("null"), topology.MatchText + 1},
	} {
		for m := range topology.MatchText + 1 {
			a, b := m.Key(c.a), m.Key(c.b)
			if same := a.Equal(b) && a.IsLong() == b.IsLong(); same != (m >= c.from) {
				t.Errorf("under match %d, %s is %s and %s is %s", m, c.a.AppendJSON(nil), a.AppendJSON(nil), c.b.AppendJSON(nil), b.AppendJSON(nil))
			}
		}
	}
}
