package formula

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"stormtui/engine/topology"
)

type host struct{ lifetime context.Context }

func (host) Now() time.Time              { return time.Unix(0, 0).In(time.FixedZone("far", 3600)) }
func (h host) Lifetime() context.Context { return h.lifetime }

const row = `{"n": 7, "price": 0.1, "big": 18446744073709551615, "most": 9223372036854775807, "word": "lots", "zip": "90210", "none": null,
	"user": {"id": 3}, "flat.id": 4, "unit price": 2, "tags": [1, null, 3], "date": "2024-03-01 10:00:00", "password": "hunter2"}`

func tuple(t *testing.T) (fields []string, values []topology.Value) {
	var entries topology.Map
	if err := entries.UnmarshalJSON([]byte(row)); err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		fields, values = append(fields, e.Key), append(values, e.Value)
	}
	return fields, values
}

func runner(t *testing.T, text string) *Runner {
	t.Helper()
	p, err := Compile(text, false)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p.Runner(host{t.Context()})
}

// Each expression runs as it would, and again on the library's machine.
func TestExpressions(t *testing.T) {
	fields, values := tuple(t)
	for text, want := range map[string]string{
		"price + 0.2": "0.3", "n * 1.1": "7.7", "n / 2": "3.5", "-n % 4": "-3", "price * 70 % 4": "3", "-price": "-0.1",
		"most + 1": "9223372036854775808", "most * most": "85070591730234615847396907784232501249", "big - 1": "18446744073709551614",
		"big == 18446744073709551615": "true", "big == 18446744073709551614": "false", "big % 10": "5", "string(big)": "18446744073709551615",
		"sum([most, most])": "18446744073709551614", "sum(1..1000, 0.1)": "100.0", "sum(tags)": "4", "abs(-most - 1)": "9223372036854775808",
		"int(1e19)": "10000000000000000000", "int(-2.7)": "-2", "int(zip)": "90210", "float(n)": "7.0", "round(2.675, 2)": "2.68", "round(-2.5)": "-3.0",
		"fromJSON('[9007199254740993]')": "[9007199254740993]", "toJSON(big)": "18446744073709551615",

		"zip == 90210": "true", "zip > 5": "true", "zip - zip": "0", "zip + zip": "9021090210", "zip in [1, 90210]": "true", "zip in 90000..91000": "true", "word == 1": "false", "word + zip": "lots90210",
		"n not in [1, 2]": "true", "'id' in user": "true", "tags == [1, nil, 3]": "true", "word startsWith 'lo'": "true", "word matches '^l'": "true",

		"none > 1": "null", "!(none > 1)": "null", "none > 1 && n > 9": "false", "none > 1 && n > 1": "null", "none > 1 or n > 1": "true",
		"n > 1 && none > 1": "null", "none == nil": "true", "none != 1": "true", "none > 1 ? 1 : 2": "2", "none ?? n": "7", "none contains 'a'": "false",
		"count(tags, # > 0)": "2", "all(tags, # > 0 && # < 9)": "false", "reduce(1..4, #acc * #, 1)": "24", "let x = n + 1; x * x": "64",

		"user.id": "3", "flat.id + 1": "5", "none.id": "null", "none?.a.b": "null", "user.other": "null", `$env["unit price"] * n`: "14", "tags[-1]": "3",
		"sortBy(map(1..2, ({a: #})), -.a)[0].a": "2", "len(word)": "4", "uniq([1, 1])": "[1]", "max(n, 9)": "9",
		"max(tags[2:], 1)": "3", "max(big, n)": "18446744073709551615", "min(big, price)": "0.1", "log2(big)": "64.0", "big ** 0": "1.0",

		"now().Hour()": "0", "date(date).Hour()": "10", "date(date) + duration('1h')": "2024-03-01T11:00:00Z", "(now() - date(date)).Hours() < 0": "true",
		"date('2024-03-01T10:00:00+02:00').Hour()": "10", "date('Fri, 01 Mar 2024 10:00:00 EST')": "2024-03-01T15:00:00Z", "date(1709251200)": "2024-03-01T00:00:00Z",
		"date(date).In(timezone('Asia/Tokyo')).Hour()": "19", "date('1/3/2024', '%d/%m/%Y', 'Asia/Tokyo')": "2024-02-29T15:00:00Z",
		"date('2024-03-01', '2006-01-02', 'Asia/Tokyo').Day()": "1",

		"none * 0.13":                   "none is null, so none * 0.13 has no value",
		"n > 1 && word > 2":             `word is the text "lots", so word > 2 has no value`,
		"upper(n) + word":               "n is 7, so upper(n) has no value",
		"int(word)":                     `word is the text "lots", so int(word) has no value`,
		"user.other + n":                "user.other is null and n is 7, so user.other + n has no value",
		"reverse(price)":                "price is 0.1, so reverse(price) has no value",
		"n && true":                     "n is 7, so n && true has no value",
		"n % 0":                         "n is 7, so n % 0 has no value: integer divide by zero",
		"n / 0":                         "the result is +Inf, as after a division by zero",
		"map(tags, # * 2)":              "tags is the list [1,null,3], so map(tags, # * 2) has no value",
		"reduce(1..20, #acc * #acc, 2)": "reduce(1..20, #acc * #acc, 2) has no value: the result is too large",
	} {
		r := runner(t, text)
		for _, run := range []func() (topology.Value, error){func() (topology.Value, error) { return r.Run(fields, values) }, r.runMachine} {
			v, err := run()
			got := v.String()
			if err != nil {
				got = err.Error()
			}
			if got != want {
				t.Errorf("%s gave %s, want %s", text, got, want)
			}
		}
	}
}

func TestAFailureShowsNoSecret(t *testing.T) {
	_, err := runner(t, "password * 2").Run(tuple(t))
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestPlainConditionsAllocateNothing(t *testing.T) {
	fields, values := tuple(t)
	r := runner(t, `word == "lots" && n * price > 0.5 && user.id in [1, 3]`)
	if allocs := testing.AllocsPerRun(100, func() { _, _ = r.Run(fields, values) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

const endless = "let xs = 1..100000; count(xs, count(xs, count(xs, # > 0) > 0) > 0)"

func TestWorkIsLimited(t *testing.T) {
	for _, text := range []string{
		endless, "let xs = 1..100000; count(xs, 0 in xs)", "len(uniq(1..900000))",
		"reduce(1..60, [#acc, #acc], 1)", "len(reduce(1..60, #acc + #acc, word))",
	} {
		if _, err := runner(t, text).Run(tuple(t)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestWorkStopsWithItsHost(t *testing.T) {
	r := runner(t, endless)
	lifetime, stop := context.WithCancel(t.Context())
	stop()
	r.lifetime = lifetime
	if _, err := r.Run(nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
