package kit

import (
	"fmt"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Fit says where a declared stream's fields are among a kind's own: by name if
// all are there, or else by position if there are as many.
func Fit(own, declared []string) (from []int, ok bool) {
	if from, ok = FitByName(own, declared); ok {
		return from, true
	}
	for i := range from {
		from[i] = i
	}
	return from, len(own) == len(declared)
}

func FitByName(own, declared []string) (from []int, ok bool) {
	from = make([]int, len(declared))
	for i, name := range declared {
		from[i] = slices.Index(own, name)
	}
	return from, !slices.Contains(from, -1)
}

// Outlet is a declared stream as a task emits on it.
type Outlet struct {
	topology.Stream
	// from is where each of its fields is among the kind's own.
	from   []int
	values []topology.Value
	// direct holds the tasks of each direct subscriber, which take turns.
	direct [][]int
	turn   int
	routes []component.Route
}

// OpenOutlets returns the streams of the task's component that carry data.
func OpenOutlets(ctx component.Context) []*Outlet {
	var outlets []*Outlet
	c := ctx.Component()
	for _, s := range c.Outputs {
		if IsSystem(s.ID) {
			continue
		}
		o := &Outlet{Stream: s, values: make([]topology.Value, len(s.Fields))}
		for _, bolt := range ctx.Topology().Bolts {
			for _, in := range bolt.Inputs {
				if in.From == c.ID && in.Stream == s.ID && in.Grouping == topology.Direct && s.Direct {
					o.direct = append(o.direct, ctx.Tasks(bolt.ID))
				}
			}
		}
		outlets = append(outlets, o)
	}
	return outlets
}

// fitOutlets is openOutlets for a kind with fields of its own. plain is set in
// the usual case, where its tuples go as they are on the default stream alone.
func fitOutlets(ctx component.Context, own []string) (outlets []*Outlet, plain bool, err error) {
	outlets = OpenOutlets(ctx)
	for _, o := range outlets {
		var ok bool
		if o.from, ok = Fit(own, o.Fields); !ok {
			return nil, false, fmt.Errorf("stream %q has fields %v, but this %s emits %v", o.ID, o.Fields, ctx.Component().Kind, own)
		}
		plain = len(outlets) == 1 && o.ID == topology.DefaultStream && !o.Direct && len(o.from) == len(own) && slices.IsSorted(o.from)
	}
	return outlets, plain, nil
}

func (o *Outlet) Pick(own []topology.Value) []topology.Value {
	for i, from := range o.from {
		o.values[i] = own[from]
	}
	return o.values
}

// Next returns the routes of one tuple, in a slice that the next call reuses.
func (o *Outlet) Next() []component.Route {
	o.routes = o.routes[:0]
	if len(o.direct) == 0 {
		o.routes = append(o.routes, component.Route{Stream: o.ID})
	}
	for _, tasks := range o.direct {
		if len(tasks) > 0 {
			o.routes = append(o.routes, component.Route{Stream: o.ID, Task: tasks[o.turn%len(tasks)]})
		}
	}
	o.turn++
	return o.routes
}
