package topology

import (
	"encoding/json"
	"math"
	"runtime"
	"strings"
	"testing"
)

var samples = []struct {
	value Value
	kind  Type
	json  string
}{
	{Value{}, NullType, `null`},
	{Bool(false), BoolType, `false`},
	{Bool(true), BoolType, `true`},
	{Int(0), IntType, `0`},
	{Int(1), IntType, `1`},
	{Int(math.MinInt64), IntType, `-9223372036854775808`},
	{Float(1), FloatType, `1.0`},
	{Float(-0.25), FloatType, `-0.25`},
	{Float(1e21), FloatType, `1e+21`},
	{Float(1e-7), FloatType, `1e-07`},
	{String(""), StringType, `""`},
	{String("1"), StringType, `"1"`},
	{String("拓\"\\\n\t\x1b\x7f\u009b"), StringType, `"拓\"\\\n\t\u001b\u007f\u009b"`},
	{List(), ListType, `[]`},
	{List(Int(1), Strings("a"), Value{}), ListType, `[1,["a"],null]`},
	{Object(nil), MapType, `{}`},
	{Object(Map{{"z", Int(1)}, {"a", Object(Map{{"", Float(2)}})}}), MapType, `{"z":1,"a":{"":2.0}}`},
}

func TestOnlyTheRightAccessorAnswers(t *testing.T) {
	for _, s := range samples {
		_, isBool := s.value.AsBool()
		_, isInt := s.value.AsInt()
		_, isNumber := s.value.AsFloat()
		_, isString := s.value.AsString()
		_, isList := s.value.AsList()
		_, isMap := s.value.AsMap()
		got := [...]bool{s.value.IsNull(), isBool, isInt, isNumber && !isInt, isString, isList, isMap}
		var want [len(got)]bool
		if want[s.kind] = true; got != want || s.value.Type() != s.kind {
			t.Errorf("%s is a %s and answers %v, want a %s", s.json, s.value.Type(), got, s.kind)
		}
	}
}

func TestEqual(t *testing.T) {
	for i, a := range samples {
		for j, b := range samples {
			if a.value.Equal(b.value) != (i == j) {
				t.Errorf("%s equals %s: %t", a.json, b.json, i != j)
			}
		}
	}
	if !Object(Map{{"a", Int(1)}, {"b", Int(2)}}).Equal(Object(Map{{"b", Int(2)}, {"a", Long(1)}})) {
		t.Error("the order of keys, or the width of an integer, made a difference")
	}
}

func TestIsLong(t *testing.T) {
	if Int(math.MaxInt32).IsLong() || Int(math.MinInt32).IsLong() || Float(1e18).IsLong() {
		t.Error("a value that is no Java Long says that it is")
	}
	if !Long(1).IsLong() || !Int(math.MaxInt32+1).IsLong() || !Int(math.MinInt32-1).IsLong() {
		t.Error("a Java Long says that it is not")
	}
}

func TestValuesKeepTheirMemoryAlive(t *testing.T) {
	v := List(String(strings.Repeat("ab", 500)[1:]), Object(Map{{"k", String(strings.ToUpper("word"))}}))
	runtime.GC()
	if want := `["b` + strings.Repeat("ab", 499) + `",{"k":"WORD"}]`; v.String() != want {
		t.Errorf("got %s", v)
	}
}

var sink Value

func TestScalarsAllocateNothing(t *testing.T) {
	word := strings.Repeat("x", 3)
	if n := testing.AllocsPerRun(10, func() { sink, sink, sink, sink = Int(7), Float(1.5), Bool(true), String(word) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestJSONRoundTrip(t *testing.T) {
	for _, s := range samples {
		var back Value
		if err := json.Unmarshal([]byte(s.json), &back); err != nil || !back.Equal(s.value) {
			t.Errorf("%s read back as %s: %v", s.json, back, err)
		}
		if got := string(back.AppendJSON(nil)); got != s.json {
			t.Errorf("got %s, want %s", got, s.json)
		}
	}
	if got := List(Float(math.NaN()), Float(math.Inf(-1)), String("\xff")).String(); got != "[null,null,\"\ufffd\"]" {
		t.Errorf("what JSON cannot hold became %s", got)
	}
}

func TestUnmarshal(t *testing.T) {
	var m Map
	if err := m.UnmarshalJSON([]byte(`{"a":1,"b":9223372036854775808,"a":3}`)); err != nil || !m.Equal(Map{{"a", Int(3)}, {"b", bigInt("9223372036854775808")}}) {
		t.Errorf("got %v, %v", m, err)
	}
	for _, bad := range []string{``, `{"a":`, `{} {}`, `[1]`, `{"a":1e999}`} {
		if err := m.UnmarshalJSON([]byte(bad)); err == nil {
			t.Errorf("%q was read as a map", bad)
		}
	}
}

func FuzzValueJSON(f *testing.F) {
	for _, s := range samples {
		f.Add(s.json)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var v, again Value
		if v.UnmarshalJSON([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalJSON(v.AppendJSON(nil)); err != nil || !again.Equal(v) {
			t.Errorf("%s came back as %s: %v", v, again, err)
		}
	})
}
