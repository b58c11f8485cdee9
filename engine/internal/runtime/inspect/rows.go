// Package inspect looks into a running topology: the rows and keys on its edges,
// and the lives of tuple trees. Its types may be called from any goroutine. It
// serves the application and is not a stable API.
package inspect

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

const (
	// keptRows of the first and as many of the latest are kept, each within keptBytes.
	keptRows  = 1000
	keptBytes = 1 << 20

	// An edge has every tuple looked at, up to rowBurst at once and then one each
	// rowGap. Beyond that, the last of every thinning tuples stand for the rest.
	rowBurst = 20_000
	rowGap   = 200 * time.Microsecond
	thinning = 64
)

// Rows keeps the first and the latest rows of one edge, and counts their keys.
type Rows struct {
	fields []string

	mu    sync.Mutex
	total int64
	// next is when the allowance of tuples will be whole again.
	next          time.Time
	thinned       bool
	first, latest sizedRows
	keys          keyCounts

	// reading guards read, whose masking is done without holding up the sender.
	reading sync.Mutex
	read    *cluster.EdgeRows
}

type sizedRows struct {
	rows  []cluster.Sample
	bytes int
}

func (s *sizedRows) add(row cluster.Sample) {
	s.rows = append(s.rows, row)
	s.bytes += topology.SizeOf(row.Values)
}

func (s *sizedRows) full() bool { return len(s.rows) >= keptRows || s.bytes >= keptBytes }

// NewRows returns the keeper of a stream with those fields. key holds the positions of
// the fields that the edge groups on, if any, and tasksPerKey how many tasks may get one.
func NewRows(fields []string, key []int, tasksPerKey int) *Rows {
	return &Rows{fields: fields, keys: keyCounts{key: key, tasksPerKey: tasksPerKey, counts: map[string]*keyCount{}}}
}

// See notes n tuples that were sent together. It asks only for those that it looks at.
func (r *Rows) See(at time.Time, n int, tuple func(i int) (from, to int, values []topology.Value)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	looked, weight := n, int64(1)
	if r.next.Sub(at) > rowBurst*rowGap {
		// Rounding by the running total is fair to batches of every size.
		looked = min(int((r.total+int64(n))/thinning-r.total/thinning), n)
		weight = thinning
		r.thinned = true
	} else if r.next.Before(at) {
		r.next = at.Add(time.Duration(n) * rowGap)
	} else {
		r.next = r.next.Add(time.Duration(n) * rowGap)
	}
	for i := n - looked; i < n; i++ {
		from, to, values := tuple(i)
		row := cluster.Sample{Number: r.total + int64(i) + 1, At: at, FromTask: from, ToTask: to, Values: detached(values)}
		r.keep(row)
		r.keys.add(to, row.Values, weight)
	}
	r.total += int64(n)
}

func (r *Rows) keep(row cluster.Sample) {
	if !r.first.full() {
		r.first.add(row)
		return
	}
	for l := &r.latest; l.full(); l.rows = l.rows[1:] {
		l.bytes -= topology.SizeOf(l.rows[0].Values)
	}
	r.latest.add(row)
}

// detached copies values, and their text, which may be a small part of a large buffer.
func detached(values []topology.Value) []topology.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if v.Type() == topology.StringType {
			values[i] = topology.String(strings.Clone(v.String()))
		}
	}
	return values
}

// Read returns the rows with their secrets masked, and the same as last time if no more have come.
func (r *Rows) Read() *cluster.EdgeRows {
	r.reading.Lock()
	defer r.reading.Unlock()
	before := cmp.Or(r.read, &cluster.EdgeRows{})
	r.mu.Lock()
	if r.total == before.Total {
		r.mu.Unlock()
		return r.read
	}
	now := &cluster.EdgeRows{
		Fields: r.fields, Rows: slices.Concat(r.first.rows, r.latest.rows), Total: r.total, HotKeys: r.keys.hottest(r.fields), Estimated: r.thinned,
	}
	r.mu.Unlock()
	for i, row := range now.Rows {
		if at, known := slices.BinarySearchFunc(before.Rows, row.Number, func(s cluster.Sample, n int64) int { return cmp.Compare(s.Number, n) }); known {
			now.Rows[i] = before.Rows[at]
		} else {
			now.Rows[i].Values = masked(r.fields, slices.Clone(row.Values))
		}
	}
	r.read = now
	return now
}

// masked hides the secrets among values, in place.
func masked(fields []string, values []topology.Value) []topology.Value {
	for i, v := range values {
		values[i] = topology.Mask(fields[i], v)
	}
	return values
}
