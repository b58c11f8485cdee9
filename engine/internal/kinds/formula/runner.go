package formula

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/vm"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// Host is the part of a component.Context that expressions use.
type Host interface {
	Now() time.Time
	Lifetime() context.Context
}

// Runner runs a Program for one task.
type Runner struct {
	program  *Program
	lifetime context.Context
	machine  vm.VM
	env      map[string]any
	given    map[string]topology.Value
	// steps is what is left of the budget for this tuple.
	steps int

	// fields are those of the last tuple, and at has each variable's position among them, or -1.
	fields []string
	at     []int
	values []topology.Value
}

// Runner returns a Runner whose now() is the host's clock, and which stops with the host.
func (p *Program) Runner(host Host) *Runner {
	r := &Runner{program: p, lifetime: host.Lifetime(), given: map[string]topology.Value{}}
	r.env = map[string]any{"now": func() time.Time { return host.Now().UTC() }, runnerVariable: r}
	for name, n := range p.integers {
		r.env[name] = toGo(n)
	}
	r.bind(nil)
	return r
}

// Set gives a variable that is not a field.
func (r *Runner) Set(name string, v topology.Value) { r.given[name] = v }

// Run evaluates the expression on one tuple. Once the host's Lifetime has ended, the error may be that context's.
func (r *Runner) Run(fields []string, values []topology.Value) (topology.Value, error) {
	if len(fields) != len(r.fields) || len(fields) > 0 && &fields[0] != &r.fields[0] {
		r.bind(fields)
	}
	r.values = values
	if r.program.direct != nil {
		if v, ok := r.program.direct(r); ok {
			return v, nil
		}
	}
	return r.runMachine()
}

func (r *Runner) bind(fields []string) {
	r.fields, r.at = fields, r.at[:0]
	for _, name := range r.program.variables {
		r.at = append(r.at, slices.Index(fields, name))
	}
}

// variable returns the value of the program's i-th variable.
func (r *Runner) variable(i int) topology.Value {
	if at := r.at[i]; at >= 0 {
		return r.values[at]
	}
	name := r.program.variables[i]
	if v, ok := r.given[name]; ok {
		return v
	}
	return r.gather(name + ".")
}

// gather makes a map of the fields whose names have a prefix, so that user.id
// also reads a field of that very name. It is null if there are none.
func (r *Runner) gather(prefix string) topology.Value {
	var entries topology.Map
	for i, field := range r.fields {
		rest, ok := strings.CutPrefix(field, prefix)
		if !ok {
			continue
		}
		key, _, deeper := strings.Cut(rest, ".")
		if !deeper {
			entries = entries.With(key, r.values[i])
		} else if _, gathered := entries.Lookup(key); !gathered {
			entries = entries.With(key, r.gather(prefix+key+"."))
		}
	}
	if entries == nil {
		return topology.Value{}
	}
	return topology.Object(entries)
}

func (r *Runner) runMachine() (topology.Value, error) {
	for i, name := range r.program.variables {
		r.env[name] = toGo(r.variable(i))
	}
	if r.program.whole {
		row := make(map[string]any, len(r.fields))
		for name, v := range r.given {
			row[name] = toGo(v)
		}
		for i, field := range r.fields {
			row[field] = toGo(r.values[i])
		}
		r.env[rowVariable] = row
	}
	r.steps = limits.ExpressionSteps
	result, err := r.machine.Run(r.program.program, r.env)
	if err == nil {
		err = r.weigh(result)
	}
	if err != nil {
		return topology.Value{}, r.explain(err)
	}
	return fromGo(result)
}

var errBudget = fmt.Errorf("the expression needs more than the limit of %d steps for one tuple", limits.ExpressionSteps)

// spend takes steps from the budget.
func (r *Runner) spend(steps int) error {
	r.steps -= steps
	if r.steps < 0 {
		return errBudget
	}
	return r.lifetime.Err()
}

// weigh spends what it takes to go through all of x.
func (r *Runner) weigh(x any) error {
	const bytesPerStep = 32
	switch x := x.(type) {
	case string:
		return r.spend(1 + len(x)/bytesPerStep)
	case []int:
		return r.spend(1 + len(x))
	case []string:
		return weighAll(r, slices.Values(x))
	case []any:
		return weighAll(r, slices.Values(x))
	case [][2]any:
		for _, pair := range x {
			if err := weighAll(r, slices.Values(pair[:])); err != nil {
				return err
			}
		}
	case map[string]any:
		return weighAll(r, maps.Values(x))
	case map[any]any:
		return weighAll(r, maps.Values(x))
	case map[any][]any:
		return weighAll(r, maps.Values(x))
	}
	return r.spend(1)
}

func weighAll[T any](r *Runner, items iter.Seq[T]) error {
	for item := range items {
		if err := r.weigh(item); err != nil {
			return err
		}
	}
	return r.spend(1)
}
