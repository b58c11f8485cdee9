// Package inspect looks into a running topology: the tuples and keys on an
// edge, and the lives of tuple trees. Its types may be called from any
// goroutine. It serves the application and is not a stable API.
package inspect

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

const (
	keptSamples = 50
	// sampleGap slows the samples to a pace that can be read, once there are enough.
	sampleGap = 100 * time.Millisecond
	// countedKeys is how many distinct keys are counted exactly.
	countedKeys = 1 << 14
	shownKeys   = 10
)

// Tap samples the tuples on one edge and counts their keys.
type Tap struct {
	fields []string
	key    []int

	mu      sync.Mutex
	samples []cluster.Sample
	keys    map[string]*keyCount
	total   int64
	text    []byte
}

type keyCount struct {
	text   string
	values []topology.Value
	task   int
	count  int64
}

// NewTap returns a tap on a stream with those fields. key holds the positions
// of the fields that the edge groups on, if any.
func NewTap(fields []string, key []int) *Tap {
	return &Tap{fields: fields, key: key, keys: map[string]*keyCount{}}
}

// See notes one copy of a tuple.
func (t *Tap) See(at time.Time, from, to int, values []topology.Value) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.samples); n < keptSamples || at.Sub(t.samples[n-1].At) >= sampleGap {
		sample := cluster.Sample{At: at, FromTask: from, ToTask: to, Values: masked(t.fields, slices.Clone(values))}
		t.samples = appendBounded(t.samples, sample, keptSamples)
	}
	if len(t.key) > 0 {
		t.count(to, values)
	}
}

func (t *Tap) count(task int, values []topology.Value) {
	t.text = t.text[:0]
	for _, i := range t.key {
		t.text = append(values[i].AppendJSON(t.text), ',')
	}
	k := t.keys[string(t.text)]
	if k == nil {
		if len(t.keys) == countedKeys {
			t.forgetRare()
		}
		k = &keyCount{text: string(t.text)}
		for _, i := range t.key {
			k.values = append(k.values, values[i])
		}
		t.keys[k.text] = k
	}
	k.task = task
	k.count++
	t.total++
}

func hotter(a, b *keyCount) int {
	if a.count != b.count {
		return cmp.Compare(b.count, a.count)
	}
	return cmp.Compare(a.text, b.text)
}

// forgetRare drops the rarer half. A hot key is never in it.
func (t *Tap) forgetRare() {
	for _, k := range slices.SortedFunc(maps.Values(t.keys), hotter)[countedKeys/2:] {
		delete(t.keys, k.text)
	}
}

// Read returns the samples, oldest first, and the commonest keys.
func (t *Tap) Read() ([]cluster.Sample, []cluster.HotKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var top []*keyCount
	for _, k := range t.keys {
		if len(top) < shownKeys || hotter(k, top[shownKeys-1]) < 0 {
			at, _ := slices.BinarySearchFunc(top, k, hotter)
			top = slices.Insert(top, at, k)
			top = top[:min(len(top), shownKeys)]
		}
	}
	var hot []cluster.HotKey
	for _, k := range top {
		key := make([]topology.Value, len(t.key))
		for i, field := range t.key {
			key[i] = topology.Mask(t.fields[field], k.values[i])
		}
		hot = append(hot, cluster.HotKey{Key: key, Task: k.task, Count: k.count, Share: float64(k.count) / float64(t.total)})
	}
	return slices.Clone(t.samples), hot
}

// masked hides the secrets among values, in place.
func masked(fields []string, values []topology.Value) []topology.Value {
	for i, v := range values {
		values[i] = topology.Mask(fields[i], v)
	}
	return values
}

// appendBounded appends item and drops the oldest beyond limit.
func appendBounded[T any](list []T, item T, limit int) []T {
	if len(list) == limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
