package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"stormtui/engine/topology"
)

func parse(t *testing.T, text string) topology.Value {
	t.Helper()
	v, ok := Parse(text)
	if !ok {
		t.Fatalf("%q is not a number", text)
	}
	return v
}

func TestArithmeticIsExact(t *testing.T) {
	operations := map[string]func(a, b topology.Value) topology.Value{"+": Add, "-": Subtract, "*": Multiply, "/": Divide}
	for _, c := range [][4]string{
		{"0.1", "+", "0.2", "0.3"},
		{"1", "+", "2.0", "3.0"},
		{"9223372036854775807", "+", "1", "9223372036854775808"},
		{"0", "-", "-9223372036854775808", "9223372036854775808"},
		{"18446744073709551615", "-", "18446744073709551614", "1"},
		{"1.5", "-", "0.5", "1.0"},
		{"4294967296", "*", "4294967296", "18446744073709551616"},
		{"-9223372036854775808", "*", "-1", "9223372036854775808"},
		{"1.1", "*", "3", "3.3"},
		{"1e300", "*", "1e-300", "1.0"},
		{"0.3", "/", "0.1", "3.0"},
		{"1", "/", "3", "0.3333333333333333"},
	} {
		if got := operations[c[1]](parse(t, c[0]), parse(t, c[2])); got.String() != c[3] {
			t.Errorf("%s %s %s = %s, want %s", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestAThousandTenthsAreAHundred(t *testing.T) {
	var s Sum
	for range 1000 {
		s.Add(topology.Float(0.10))
	}
	if s.Value().String() != "100.0" || s.Mean(1000).String() != "0.1" {
		t.Errorf("the sum is %s, and the mean %s", s.Value(), s.Mean(1000))
	}
}

func TestSumsAgreeWithRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var s, integers, floats Sum
		want := new(big.Rat)
		for range 20 {
			whole := topology.Int(int64(random.Uint64()) >> random.IntN(64))
			float := topology.Float([]float64{
				float64(random.IntN(1e6)) / 100, random.NormFloat64() * math.Pow10(random.IntN(60)-30),
			}[random.IntN(2)])
			integers.Add(whole)
			floats.Add(float)
			for _, v := range []topology.Value{whole, float} {
				term, _ := new(big.Rat).SetString(v.String())
				want.Add(want, term)
				s.Add(v)
			}
		}
		s, err := Load(s.Save())
		if nearest, _ := want.Float64(); err != nil || !s.Value().Equal(topology.Float(nearest)) {
			t.Fatalf("the sum is %s, want %v: %v", s.Value(), nearest, err)
		}
		s.Remove(floats)
		if !s.Value().Equal(integers.Value()) {
			t.Fatalf("without the floats it is %s, want %s", s.Value(), integers.Value())
		}
		s.Merge(floats)
		if nearest, _ := want.Float64(); !s.Value().Equal(topology.Float(nearest)) {
			t.Fatalf("with them again it is %s, want %v", s.Value(), nearest)
		}
	}
}

func TestCompareIsATotalOrder(t *testing.T) {
	var ascending []topology.Value
	for _, text := range []string{"-18446744073709551615", "-1", "0.5", "9007199254740992.0", "9007199254740993", "18446744073709551614", "18446744073709551615", "1e30"} {
		ascending = append(ascending, parse(t, text))
	}
	ascending = append(ascending, topology.String("10"), topology.String("9"))
	for i, a := range ascending {
		for j, b := range ascending {
			if got := Compare(a, b); (got < 0) != (i < j) || (got == 0) != (i == j) {
				t.Errorf("Compare(%s, %s) = %d", a, b, got)
			}
		}
	}
}
