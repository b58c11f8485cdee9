package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// operation is a sort of aggregate.
type operation struct {
	name    string
	aliases []string
	// needs has what each argument must be.
	needs  []need
	column func(*aggregate) column
	// ordered is set if it goes by the order of rows.
	ordered bool
}

var operations = []*operation{
	{name: "count", needs: []need{presence}, column: newCounts},
	{name: "sum", needs: []need{numeric}, column: newSums},
	{name: "mean", aliases: []string{"avg", "average"}, needs: []need{numeric}, column: newMeans},
	{name: "min", needs: []need{rank}, column: extreme(-1, 0)},
	{name: "max", needs: []need{rank}, column: extreme(1, 0)},
	{name: "first", needs: []need{anything}, column: extreme(-1, -1), ordered: true},
	{name: "last", needs: []need{anything}, column: extreme(1, -1), ordered: true},
	{name: "arg_min", aliases: []string{"argmin", "arg-min", "min_by"}, needs: []need{anything, rank}, column: extreme(-1, 1)},
	{name: "arg_max", aliases: []string{"argmax", "arg-max", "max_by"}, needs: []need{anything, rank}, column: extreme(1, 1)},
	{name: "distinct", aliases: []string{"count_distinct", "count-distinct"}, needs: []need{anything}, column: newDistinct},
	{name: "top", aliases: []string{"top-n", "top_n", "topn"}, needs: []need{anything, numeric}, column: newTop},
	{name: "percentile", needs: []need{numeric}, column: newPercentiles},
	{name: "quantile", needs: []need{numeric}, column: newPercentiles},
	{name: "median", needs: []need{numeric}, column: newPercentiles},
}

const aggregateForms = "count, sum(F), mean(F), min(F), max(F), first(F), last(F), arg_min(F, BY), arg_max(F, BY), distinct(F), " +
	"median(F), percentile(F, P), top(F, N)"

// shortPercentile is p95, for percentile with 95.
var shortPercentile = regexp.MustCompile(`^p(\d\d?|100)$`)

func operationNamed(name string) *operation {
	if shortPercentile.MatchString(name) {
		return &operation{name: name, needs: []need{numeric}, column: newPercentiles}
	}
	for _, o := range operations {
		if o.name == name || slices.Contains(o.aliases, name) {
			return o
		}
	}
	return nil
}

func isOperation(name string) bool { return operationNamed(name) != nil }

// aggregate is one figure that a window emits for each key.
type aggregate struct {
	name      string
	operation *operation
	// arguments are fields or expressions, and at is where the first is among all of the window's.
	arguments []string
	at        int
	// most is top's N, and fraction a percentile's place from 0 to 1.
	most     int
	fraction topology.Value
}

// readAggregates leaves the operation of a wrong one nil.
func readAggregates(r *component.Reader) []aggregate {
	written := r.Value("aggregates")
	var all []aggregate
	arguments := 0
	for i, e := range kit.NamedItems(written) {
		at := []string{strconv.Itoa(i)}
		if written.Type() == topology.MapType {
			at[0] = e.Key
		} else if coerce.IsScalar(written) {
			at = nil
		}
		a, err := parseAggregate(e)
		if text := e.Value.String(); err != nil && strings.Count(text, "(") > strings.Count(text, ")") {
			r.Refuse("aggregates", at, "%.40s has no closing bracket; inside {} or [] a comma ends it, so put it in quotes", text)
			return append(all, aggregate{})
		}
		if err != nil {
			r.Refuse("aggregates", at, "%v", err)
		}
		for _, argument := range a.arguments {
			checkArgument(r, argument, e.Value, at)
		}
		a.at = arguments
		arguments += len(a.arguments)
		all = append(all, a)
	}
	return all
}

// parseAggregate takes total: sum(price), sum: price, and in a list sum(price), which it names sum_price.
func parseAggregate(e topology.Entry) (a aggregate, err error) {
	c, ok := kit.ParseCall(e.Value, isOperation)
	if isOperation(e.Key) && (!ok || len(c.Args)+len(c.Named) == 0 && c.Name != e.Key && !isCount(e.Key, c.Name)) {
		c, ok = kit.ParseCall(topology.Object(topology.Map{e}), isOperation)
	}
	if single, _ := e.Value.AsMap(); !ok && e.Key == "" && len(single) == 1 {
		return parseAggregate(single[0])
	}
	a = aggregate{name: e.Key, operation: operationNamed(c.Name)}
	if text := e.Value.String(); !ok || strings.Count(text, "(") > strings.Count(text, ")") && len(c.Args) == 0 {
		return aggregate{name: e.Key}, fmt.Errorf("%.40s is not an aggregate; there are: %s", e.Value, aggregateForms)
	}
	err = a.parseArguments(&c)
	if a.name == "" {
		a.name = strings.Join(append([]string{a.operation.name}, a.arguments[:min(1, len(a.arguments))]...), "_")
	}
	return a, cmp.Or(err, c.Leftover())
}

// isCount tells p1: count, a count with that name, from sum: count, the sum of a field.
func isCount(key, value string) bool {
	return key == "count" || value == "count" && !slices.Contains([]string{"sum", "mean", "avg", "average", "min", "max", "top"}, key)
}

func (a *aggregate) take(c *kit.Call, names ...string) bool {
	v := c.Take(names...)
	if coerce.IsBlank(v) || v.String() == "*" {
		return false
	}
	a.arguments = append(a.arguments, v.String())
	return true
}

func (a *aggregate) parseArguments(c *kit.Call) error {
	name := a.operation.name
	if name == "top" {
		numberLast(c)
	}
	if !a.take(c, "field", "of") && name != "count" {
		return fmt.Errorf("%s needs a field, as in %s(price)", c.Name, c.Name)
	}
	switch {
	case name == "count" && len(a.arguments) > 0:
		if first, rest, cut := strings.Cut(a.arguments[0], " "); cut && strings.EqualFold(first, "distinct") {
			a.operation, a.arguments[0] = operationNamed("distinct"), strings.TrimSpace(rest)
		}
	case name == "top":
		most, err := c.Whole(10, 1, 100_000, "n", "size", "limit", "k")
		a.most = int(most)
		a.take(c, "by", "sum", "weight")
		return err
	case name == "arg_min" || name == "arg_max":
		if !a.take(c, "by") {
			return fmt.Errorf("%s needs what to give and what to go by, as in %s(bidder, price)", c.Name, c.Name)
		}
	case name == "median":
		a.fraction = topology.Float(0.5)
	case name == "percentile" || name == "quantile":
		return a.parseFraction(c.Take("p", "q", "at"))
	case shortPercentile.MatchString(name):
		return a.parseFraction(topology.String(name[1:] + "%"))
	}
	return nil
}

// numberLast lets top take the field and the number in either order.
func numberLast(c *kit.Call) {
	if len(c.Args) > 1 && c.Args[0].Type() == topology.IntType {
		c.Args = slices.Concat(c.Args[1:2], c.Args[:1], c.Args[2:])
	}
	if len(c.Args) == 1 && c.Args[0].Type() == topology.IntType {
		c.Args, c.Named = nil, c.Named.With("n", c.Args[0])
	}
}

// parseFraction takes 95, 95% and 0.95 for the same thing.
func (a *aggregate) parseFraction(written topology.Value) error {
	text, percent := strings.CutSuffix(written.String(), "%")
	p, ok := number.Parse(text)
	f, _ := p.AsFloat()
	switch {
	case !ok || f < 0 || f > 100:
		return fmt.Errorf("%s needs a number from 0 to 100, as in percentile(ms, 95)", a.operation.name)
	case f == 1 && !percent && a.operation.name != "quantile":
		return errors.New("1 may be the first percentile or the last; write 1% or 100")
	case percent || f > 1:
		p = number.Divide(p, topology.Int(100))
	}
	a.fraction = p
	return nil
}
