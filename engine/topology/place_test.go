package topology

import (
	"encoding/json"
	"math/big"
	"testing"
)

func TestDottedNamesReachInside(t *testing.T) {
	var row Value
	if err := json.Unmarshal([]byte(`[{"id":1,"a.b":{"c":2},"tags":["x",null]},3]`), &row); err != nil {
		t.Fatal(err)
	}
	values, _ := row.AsList()
	for name, want := range map[string]string{
		"user.id": "1", "user.a.b.c": "2", "user.tags.0": "x", "user.tags.1": "null", "user.name": "3",
		"user.tags.2": "", "user.": "", "user.id.x": "", "other.id": "", "": "",
	} {
		place, _ := Locate([]string{"user", "user.name"}, name)
		if got, ok := place.In(values); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%q leads to %s, %t", name, got, ok)
		}
	}
}

func TestIntegersKeepEveryDigit(t *testing.T) {
	for _, text := range []string{"0", "-7", "9223372036854775807", "-9223372036854775808", "9223372036854775808", "-18446744073709551615"} {
		var v Value
		if err := json.Unmarshal([]byte(text), &v); err != nil || v.String() != text {
			t.Errorf("%s was read as %s: %v", text, v, err)
		}
		want, _ := new(big.Int).SetString(text, 10)
		got, _ := v.AsBigInt()
		if _, small := v.AsInt(); got.Cmp(want) != 0 || !v.Equal(BigInt(want)) || small != want.IsInt64() {
			t.Errorf("%s is %s, of type %d", text, got, v.Type())
		}
	}
	for _, text := range []string{"", "-", "-+1", "1.0", "1e3", "99999999999999999999x"} {
		if v, ok := ParseInt(text); ok {
			t.Errorf("%q was read as %s", text, v)
		}
	}
}
