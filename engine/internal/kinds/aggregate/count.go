// Package aggregate holds the bolts that keep state by key.
package aggregate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// Count describes the count bolt.
func Count() component.Kind {
	return component.Kind{
		Name: "count", Role: topology.Bolt, Help: "counts tuples, or sums a field, by key", Emits: "the by fields, count", CanBeStateful: true,
		Takes: kit.BoltSettings(
			component.Setting{Name: "by", Type: component.FieldList, Help: "the key; if absent, the fields it is grouped on, or else all; [] is one total", Example: "[word]"},
			component.Setting{Name: "sum", Type: component.Field, Help: "a field to add up, in place of 1 for each tuple", Example: "bytes"},
			component.Setting{Name: "every", Type: component.Duration, Help: "emits the changed counts this often and at the end, not one for each input", Example: "1s"},
			component.Setting{Name: "emit", Type: component.Choice, Choices: []string{"total", "delta", "final"}, Default: topology.String("total"),
				Help: "the running total, the change since it was last emitted, or the total at the end only", Example: "delta"},
		),
		Touches: component.Nothing, Plan: readCount,
	}
}

func readCount(r *component.Reader) component.Plan {
	c := countBolt{Bolt: kit.ReadBolt(r), every: r.Duration("every")}
	mode := r.Choice("emit", map[string]string{"running": "total"})
	c.delta, c.gathers = mode == "delta", c.every > 0 || mode == "final"
	if mode == "final" && c.every > 0 {
		r.Refuse("every", nil, "emit: final emits only at the end")
	}
	by, sum := r.Fields("by"), r.Field("sum")
	b := component.Plan{Keeps: component.KeepsState, Mergeable: true, NewBolt: func() component.Bolt { return &c }}
	if mode == "final" {
		b.Storm.Refusal = r.Subject() + " emits only when its input ends, which on Storm it never does; set every in place of emit: final"
	}
	if by == nil {
		if by = defaultKey(r.Inputs, sum); by == nil {
			b.UnknownFields = true
		} else {
			b.With = topology.Map{{Key: "by", Value: topology.Strings(by...)}}
		}
	}
	b.Key = component.KeyOf(by)
	c.by, c.input = by, kit.Picker{Names: by}
	if c.sums = sum != ""; c.sums {
		c.input.Names = append(slices.Clip(by), sum)
	}
	b.Fields = append(slices.Clip(by), "count")
	return b
}

// defaultKey is what the inputs are grouped on, or else all their fields; nil if unknown.
func defaultKey(inputs []component.Input, except string) []string {
	for _, in := range inputs {
		// A key that the source lacks is the grouping's mistake, and needs no echo here.
		if _, ok := kit.FitByName(in.StreamFields, in.Fields); in.Grouping.Keyed() && len(in.Fields) > 0 && (ok || !in.Known) {
			return in.Fields
		}
	}
	if fields, known := kit.CommonFields(inputs); known {
		return slices.DeleteFunc(fields, func(f string) bool { return f == except || f == "count" })
	}
	return nil
}

type countBolt struct {
	kit.Bolt
	by    []string
	every time.Duration
	// gathers is set when counts are emitted later, and not one for each input.
	sums, delta, gathers bool

	input   kit.Picker
	index   keyIndex
	tallies []tally
	// changed lists the tallies not yet emitted.
	changed []int32
	armed   bool
	row     []topology.Value
}

type tally struct {
	// total is since the start, or under delta since it was last emitted.
	total   topology.Value
	changed bool
}

func (c *countBolt) Prepare(ctx component.Context, out *component.Collector) error {
	c.row = kit.ScratchRow(len(c.by) + 1)
	return c.Init(ctx, out, append(slices.Clip(c.by), "count"))
}

func (c *countBolt) Execute(t *component.Tuple) error {
	if !c.Begin(t) {
		if c.every > 0 {
			c.emitChanged()
		}
		return nil
	}
	values, amount := c.input.Pick(t), topology.Int(1)
	if c.sums {
		var err error
		if amount, err = addend(c.input.Names[len(c.by)], values[len(c.by)]); err != nil {
			return c.Reject(t, err)
		}
	}
	key := values[:len(c.by)]
	switch {
	case c.gathers:
		c.mark(c.add(key, amount))
	case c.delta:
		c.emitRow(t, key, amount)
	default:
		c.emitRow(t, key, c.tallies[c.add(key, amount)].total)
	}
	c.Out.Ack(t)
	return nil
}

// addend returns a field's value as a number; a missing one adds nothing.
func addend(field string, v topology.Value) (topology.Value, error) {
	if coerce.IsBlank(v) {
		return topology.Int(0), nil
	}
	n, ok := coerce.Number(v)
	if !ok {
		return n, fmt.Errorf("%s is not a number", field)
	}
	return n, nil
}

func (c *countBolt) add(key []topology.Value, amount topology.Value) int {
	i := c.index.find(key)
	if i == len(c.tallies) {
		c.tallies = append(c.tallies, tally{total: amount})
	} else {
		c.tallies[i].total = plus(c.tallies[i].total, amount)
	}
	return i
}

func (c *countBolt) mark(i int) {
	if c.tallies[i].changed {
		return
	}
	c.tallies[i].changed, c.changed = true, append(c.changed, int32(i))
	if c.every > 0 && !c.armed {
		c.armed = true
		c.Ctx.After(c.every, func() {
			c.armed = false
			c.emitChanged()
		})
	}
}

func (c *countBolt) emitRow(anchor *component.Tuple, key []topology.Value, total topology.Value) {
	for i, v := range key { //nolint:staticcheck // a call to copy costs more than one value
		c.row[i] = v
	}
	c.row[len(key)] = total
	c.Emit(anchor, c.row...)
}

func (c *countBolt) emitChanged() {
	for _, i := range c.changed {
		t := &c.tallies[i]
		c.emitRow(nil, c.index.key(int(i)), t.total)
		if t.changed = false; c.delta {
			t.total = topology.Int(0)
		}
	}
	c.changed = c.changed[:0]
}

// Flush also logs the largest counts if no bolt reads them, so that they are seen somewhere.
func (c *countBolt) Flush() error {
	c.emitChanged()
	id := c.Ctx.Component().ID
	read := slices.ContainsFunc(c.Ctx.Topology().Bolts, func(b topology.Component) bool {
		return slices.ContainsFunc(b.Inputs, func(in topology.Input) bool { return in.From == id && !kit.IsSystem(in.Stream) })
	})
	if !read && !c.delta && len(c.tallies) > 0 {
		c.Ctx.Log().Info(c.summary())
	}
	return nil
}

func (c *countBolt) summary() string {
	var top []string
	for _, i := range largest(len(c.tallies), 8, func(a, b int) int { return compare(c.tallies[b].total, c.tallies[a].total) }) {
		var words []string
		for _, v := range append(c.index.key(i), c.tallies[i].total) {
			words = append(words, fmt.Sprintf("%.40s", v))
		}
		top = append(top, strings.Join(words, " "))
	}
	return fmt.Sprintf("largest of %d counts: %s", len(c.tallies), strings.Join(top, ", "))
}

// largest returns the first most of the numbers below n, in the given order.
func largest(n, most int, order func(a, b int) int) []int {
	var top []int
	for i := range n {
		if len(top) == most && order(i, top[most-1]) >= 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(top, i, func(a, b int) int { return cmp.Or(order(a, b), a-b) })
		top = slices.Insert(top, at, i)
		top = top[:min(len(top), most)]
	}
	return top
}

// SaveState writes a row for each key: its values, its total, and whether that is yet to be emitted.
func (c *countBolt) SaveState() ([]byte, error) {
	state := kit.SavedState{Format: kit.StateFormat, Rows: make([][]topology.Value, len(c.tallies))}
	for i, t := range c.tallies {
		state.Rows[i] = append(c.index.key(i), t.total, topology.Bool(t.changed))
	}
	return json.Marshal(state)
}

func (c *countBolt) InitState(saved []byte) error {
	state, err := kit.LoadState(saved)
	c.index, c.tallies, c.changed = keyIndex{}, nil, nil
	for _, row := range state.Rows {
		if len(row) != len(c.by)+2 {
			return fmt.Errorf("the checkpoint is of a count with another key than %v", c.by)
		}
		i := c.add(row[:len(c.by)], row[len(c.by)])
		// Totals are all emitted again, since later ones may have been rolled back.
		if changed, _ := row[len(row)-1].AsBool(); c.gathers && (changed || !c.delta) {
			c.mark(i)
		}
	}
	return err
}
