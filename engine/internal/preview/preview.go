// Package preview shows what a draft does to the first rows of its input. It runs
// the real kinds on a cluster of their own, in virtual time, and writes nothing.
//
// Take orders → taxed → lookup → out, where lookup runs a program and out writes a file:
//
//  1. orders runs alone until it has given FirstRows. Those are remembered for as
//     long as its settings and its files stay the same.
//  2. A feed of those rows stands in for orders, and a tap reads each stream of taxed.
//     lookup is left out, and so is out, which then has no input.
//  3. When the user asks, lookup runs too. Its rows are remembered as a spout's are,
//     so out can be edited without running it again.
//
// It serves the application and is not a stable API.
package preview

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/topology"
)

const (
	// FirstRows is how many rows are read from each spout.
	FirstRows = 200
	// keptRows of a stream are kept, and keptBytes at most; the rest are only counted.
	keptRows  = 2000
	keptBytes = 8 << 20
	// mostRows on one stream end a run, which a loop might never do by itself.
	mostRows = 100_000

	// budget bounds each run on the wall clock, and askedBudget one that the user asked for.
	budget      = 2 * time.Second
	askedBudget = 10 * time.Second
	// remembered bounds the components whose rows are kept between previews.
	remembered = 64
)

// Table is the rows of one stream. Their secrets are not masked.
type Table struct {
	Stream string
	Fields []string
	Rows   [][]topology.Value
	// Count is how many there were, of which Rows are the first.
	Count int
}

// Output is what one component gave.
type Output struct {
	// Tables has one for each stream, rejected and late rows included.
	Tables []Table
	// Missing says why it was not run, and Asks is set if it would be when asked.
	Missing string
	Asks    bool
	// Error is the latest that it reported.
	Error string
	// More is set for a spout that has more rows than these.
	More bool
	// Sink is set when it would write its input, and Model when its values are made up.
	Sink, Model bool
}

// Table returns the rows of a stream, or nil.
func (o *Output) Table(stream string) *Table {
	if i := slices.IndexFunc(o.Tables, func(t Table) bool { return t.Stream == stream }); i >= 0 {
		return &o.Tables[i]
	}
	return nil
}

// Result is a preview. It is immutable.
type Result struct {
	// Outputs go by component id.
	Outputs map[string]*Output
	// Cut says why the run did not reach its end, if it did not.
	Cut string
}

// Draft is what is previewed.
type Draft struct {
	// Topology is resolved, and Dir is where its paths start.
	Topology *topology.Topology
	Dir      string
	// Broken holds the ids of the components that have errors.
	Broken map[string]bool
	// Asked lets components run that use programs or the network, or may write.
	Asked bool
	// Run runs a topology, whose extra kinds are given, until it ends or ctx does.
	Run func(ctx context.Context, t *topology.Topology, extra map[string]component.Kind, virtual bool) (*cluster.Topology, error)
}

// Previewer remembers the rows that are dear to get. Any goroutine may use it.
type Previewer struct {
	kinds *kinds.Catalog

	mu    sync.Mutex
	known map[signature]*Output
}

// signature is a hash of all that a component's rows depend on.
type signature [sha256.Size]byte

// New returns a previewer that remembers nothing yet.
func New(catalog *kinds.Catalog) *Previewer {
	return &Previewer{kinds: catalog, known: map[signature]*Output{}}
}

func (p *Previewer) recall(s signature) *Output {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.known[s]
}

func (p *Previewer) remember(s signature, o *Output) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.known) == remembered {
		clear(p.known)
	}
	p.known[s] = o
}

// part is a component on its way through a preview.
type part struct {
	*topology.Component
	role topology.Role
	plan component.Plan
	// output is set once its rows are known, or known to be missing.
	output *Output
}

// outside reports whether the part may run only when the user asks.
func (c *part) outside() bool {
	touches := c.plan.Touches
	mayWrite := touches.Any(component.Files) && (c.role == topology.Bolt || c.plan.Effect.Writes != "")
	return !c.sink() && (touches == 0 || touches.Any(component.Programs|component.Network) || mayWrite)
}

func (c *part) sink() bool { return c.plan.Keeps.Any(component.KeepsOutput) }

// Preview fails only when ctx ends.
func (p *Previewer) Preview(ctx context.Context, d Draft) (*Result, error) {
	var parts []*part
	byID := map[string]*part{}
	for role, c := range d.Topology.Components() {
		if byID[c.ID] == nil {
			byID[c.ID] = &part{Component: c, role: role, plan: p.kinds.PlanIn(d.Dir, c, role)}
			parts = append(parts, byID[c.ID])
		}
	}
	for _, c := range parts {
		if c.role == topology.Bolt && c.outside() {
			c.plan.Ending = endingOf(upstream(c, byID))
		}
		c.output = p.without(ctx, d, c, byID)
	}
	leaveOutStarved(parts, byID)
	result := &Result{Outputs: map[string]*Output{}}
	running := slices.DeleteFunc(slices.Clone(parts), func(c *part) bool { return c.output != nil })
	if len(running) > 0 {
		result.Cut = runBolts(ctx, d, running, byID)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, c := range running {
		if c.outside() {
			p.remember(sign(d.Dir, c, byID), c.output)
		}
	}
	for _, c := range parts {
		result.Outputs[c.ID] = c.output
	}
	return result, nil
}

// without returns what a component gives without the run of the bolts, or nil if it takes part in that.
func (p *Previewer) without(ctx context.Context, d Draft, c *part, byID map[string]*part) *Output {
	switch {
	case d.Broken[c.ID]:
		return &Output{Missing: c.ID + " has an error"}
	case c.sink():
		return &Output{Sink: true}
	case c.role == topology.Bolt && (!c.outside() || d.Asked):
		return nil
	case c.plan.Effect.Stdin || slices.ContainsFunc(c.plan.Effect.Reads, isPipe):
		return &Output{Missing: c.ID + " reads a pipe, whose rows a preview would take away"}
	}
	s := sign(d.Dir, c, byID)
	if known := p.recall(s); known != nil && (!d.Asked || !c.outside()) {
		return known
	}
	if c.outside() && !d.Asked {
		return &Output{Missing: c.ID + " " + reach(c.plan.Touches), Asks: true}
	}
	output := sample(ctx, d, c)
	if ctx.Err() == nil {
		p.remember(s, output)
	}
	return output
}

func reach(touches component.Touches) string {
	switch {
	case touches.Any(component.Programs):
		return "runs a program"
	case touches.Any(component.Network):
		return "uses the network"
	}
	return "may write to files"
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// leaveOutStarved leaves out the bolts that would lack an input, since their rows would mislead.
func leaveOutStarved(parts []*part, byID map[string]*part) {
	for again := true; again; {
		again = false
		for _, c := range parts {
			for _, in := range c.Inputs {
				if from := byID[in.From]; c.output == nil && from != nil && from.output != nil && from.output.Missing != "" {
					c.output = &Output{Missing: from.output.Missing, Asks: from.output.Asks}
					again = true
				}
			}
		}
	}
}

// upstream returns c and all that its rows come from.
func upstream(c *part, byID map[string]*part) []*part {
	all := []*part{c}
	for i := 0; i < len(all); i++ {
		for _, in := range all[i].Inputs {
			if from := byID[in.From]; from != nil && !slices.Contains(all, from) {
				all = append(all, from)
			}
		}
	}
	return all
}

// endingOf is Finite when every spout among the parts is.
func endingOf(parts []*part) component.Ending {
	if slices.ContainsFunc(parts, func(c *part) bool { return c.role != topology.Bolt && c.plan.Ending != component.Finite }) {
		return component.Endless
	}
	return component.Finite
}

// sign hashes a component, all that lies upstream of it, and the files that those read.
func sign(dir string, c *part, byID map[string]*part) signature {
	sum := sha256.New()
	fmt.Fprintln(sum, dir)
	for _, c := range upstream(c, byID) {
		spec := *c.Component
		spec.Parallelism = 1
		_ = json.NewEncoder(sum).Encode(spec) // plain data into a hash cannot fail
		for _, path := range c.plan.Effect.Reads {
			if info, err := os.Stat(path); err == nil {
				fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return signature(sum.Sum(nil))
}
