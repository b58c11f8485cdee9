package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// operations maps each spelling of an aggregate to its name.
var operations = map[string]string{
	"count": "count", "sum": "sum", "min": "min", "max": "max", "mean": "mean", "avg": "mean", "average": "mean",
	"top": "top", "top-n": "top", "top_n": "top", "topn": "top",
}

// aggregate is one figure that a window emits for each key.
type aggregate struct {
	name, operation string
	// fields are what it reads: nothing for a count of tuples, and for top its field and any weight.
	fields []string
	n      int
	// at is where its fields are among those that the window picks.
	at int
}

func readAggregates(r *component.Reader) []aggregate {
	written := r.Value("aggregates")
	var all []aggregate
	for i, e := range kit.NamedItems(written) {
		at := []string{strconv.Itoa(i)}
		if written.Type() == topology.MapType {
			at[0] = e.Key
		} else if coerce.IsScalar(written) {
			at = nil
		}
		a, err := parseAggregate(e)
		if err != nil {
			r.Refuse("aggregates", at, "%v", err)
		}
		for _, field := range a.fields {
			var replace func(string) component.Edit
			if text, ok := e.Value.AsString(); ok {
				replace = func(other string) component.Edit {
					i := strings.LastIndex(text, field)
					return r.Set("aggregates", topology.String(text[:i]+other+text[i+len(field):]), at...)
				}
			}
			r.NeedField(field, r.Inputs, r.At("aggregates", at...), replace)
		}
		all = append(all, a)
	}
	return all
}

// parseAggregate takes total: sum(price), sum: price, and in a list sum(price), which it names sum_price.
func parseAggregate(e topology.Entry) (a aggregate, err error) {
	known := func(name string) bool { return operations[name] != "" }
	c, ok := kit.ParseCall(e.Value, known)
	if known(e.Key) && (!ok || len(c.Args)+len(c.Named) == 0 && c.Name != e.Key && e.Key != "count") {
		c, ok = kit.ParseCall(topology.Object(topology.Map{e}), known)
	}
	if single, _ := e.Value.AsMap(); !ok && e.Key == "" && len(single) == 1 {
		return parseAggregate(single[0])
	}
	a = aggregate{name: e.Key, operation: operations[c.Name]}
	if !ok {
		return a, fmt.Errorf("%.40s is not an aggregate; there are: count, sum(F), min(F), max(F), mean(F), top(F, N)", e.Value)
	}
	if a.operation == "top" {
		err = a.parseTop(&c)
	} else if field := c.Take("field", "of"); !coerce.IsBlank(field) && field.String() != "*" {
		a.fields = []string{field.String()}
	}
	if len(a.fields) == 0 && a.operation != "count" {
		err = fmt.Errorf("%s needs a field, as in %s(price)", c.Name, c.Name)
	}
	if a.name == "" {
		a.name = strings.Join(append([]string{a.operation}, a.fields[:min(1, len(a.fields))]...), "_")
	}
	return a, cmp.Or(err, c.Leftover())
}

// parseTop takes the field and the number in either order, then any weight.
func (a *aggregate) parseTop(c *kit.Call) error {
	if len(c.Args) > 1 && c.Args[0].Type() == topology.IntType {
		c.Args = slices.Concat(c.Args[1:2], c.Args[:1], c.Args[2:])
	}
	if len(c.Args) == 1 && c.Args[0].Type() == topology.IntType {
		c.Args, c.Named = nil, c.Named.With("n", c.Args[0])
	}
	field := c.Take("field", "of")
	n, err := c.Whole(10, 1, 100_000, "n", "size", "limit", "k")
	for _, v := range []topology.Value{field, c.Take("by", "sum", "weight")} {
		if !v.IsNull() {
			a.fields = append(a.fields, v.String())
		}
	}
	a.n = int(n)
	return err
}

// check makes the values that a needs numbers, in place.
func (a *aggregate) check(values []topology.Value) (err error) {
	last := len(a.fields) - 1
	if last < 0 || coerce.IsBlank(values[a.at+last]) {
		return nil
	}
	switch v := &values[a.at+last]; {
	case a.operation == "sum" || a.operation == "mean" || last == 1:
		*v, err = addend(a.fields[last], *v)
	case a.operation == "min" || a.operation == "max":
		if n, ok := coerce.Number(*v); ok {
			*v = n
		}
	}
	return err
}

// partial is an aggregate over some tuples; partials merge. Blank values are left out.
type partial struct {
	count int64
	value topology.Value
	top   *ranking
}

type ranking struct {
	index  keyIndex
	totals []topology.Value
}

func (r *ranking) add(key []topology.Value, amount topology.Value) {
	if i := r.index.find(key); i < len(r.totals) {
		r.totals[i] = plus(r.totals[i], amount)
	} else {
		r.totals = append(r.totals, amount)
	}
}

func (a *aggregate) add(p *partial, values []topology.Value) {
	switch {
	case len(a.fields) == 0:
		p.count++
	case coerce.IsBlank(values[a.at]):
	case a.operation == "top":
		amount := topology.Int(1)
		if len(a.fields) > 1 {
			amount, _ = addend("", values[a.at+1]) // check has seen it
		}
		p.ranking().add(values[a.at:a.at+1], amount)
	default:
		a.merge(p, &partial{count: 1, value: values[a.at]})
	}
}

func (p *partial) ranking() *ranking {
	if p.top == nil {
		p.top = &ranking{}
	}
	return p.top
}

func (a *aggregate) merge(p, other *partial) {
	if other.top != nil {
		for i, total := range other.top.totals {
			p.ranking().add(other.top.index.key(i), total)
		}
	}
	switch {
	case other.count == 0 || a.operation == "count":
	case p.count == 0,
		a.operation == "min" && compare(other.value, p.value) < 0,
		a.operation == "max" && compare(other.value, p.value) > 0:
		p.value = kit.Detach(other.value)
	case a.operation == "sum" || a.operation == "mean":
		p.value = plus(p.value, other.value)
	}
	p.count += other.count
}

func (a *aggregate) result(p *partial) topology.Value {
	switch {
	case a.operation == "top":
		return a.topOf(p.ranking())
	case a.operation == "count", a.operation == "sum" && p.count == 0:
		return topology.Int(p.count)
	case a.operation == "mean" && p.count > 0:
		sum, _ := p.value.AsFloat()
		return topology.Float(sum / float64(p.count))
	}
	return p.value
}

// topOf breaks ties by value, so that the result does not depend on the order of arrival.
func (a *aggregate) topOf(r *ranking) topology.Value {
	measure := "count"
	if len(a.fields) > 1 {
		measure = a.fields[1]
	}
	if measure == a.fields[0] {
		measure += "_total"
	}
	var items []topology.Value
	for _, i := range largest(len(r.totals), a.n, func(x, y int) int {
		if order := compare(r.totals[y], r.totals[x]); order != 0 {
			return order
		}
		return compare(r.index.key(x)[0], r.index.key(y)[0])
	}) {
		items = append(items, topology.Object(topology.Map{{Key: a.fields[0], Value: r.index.key(i)[0]}, {Key: measure, Value: r.totals[i]}}))
	}
	return topology.List(items...)
}
