package inspect

import (
	"cmp"
	"maps"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

const (
	// countedKeys is how many distinct keys are counted at once, and longestKey how much of each.
	countedKeys = 1 << 12
	longestKey  = 1 << 10
	shownKeys   = 10
)

// keyCounts finds the commonest keys of an edge.
type keyCounts struct {
	key         []int
	tasksPerKey int
	counts      map[string]*keyCount
	total       int64
	text        []byte
}

type keyCount struct {
	text   string
	values []topology.Value
	// tasks are those that got it last, in order.
	tasks []int
	count int64
}

func (c *keyCounts) add(task int, values []topology.Value, weight int64) {
	if len(c.key) == 0 {
		return
	}
	c.total += weight
	c.text = c.text[:0]
	for _, i := range c.key {
		c.text = append(values[i].AppendJSON(c.text), ',')
	}
	if len(c.text) > longestKey {
		return
	}
	k := c.counts[string(c.text)]
	if k == nil {
		if len(c.counts) == countedKeys {
			c.forgetRare()
		}
		k = &keyCount{text: string(c.text)}
		for _, i := range c.key {
			k.values = append(k.values, values[i])
		}
		c.counts[k.text] = k
	}
	if !slices.Contains(k.tasks, task) {
		k.tasks = appendBounded(k.tasks, task, c.tasksPerKey)
	}
	k.count += weight
}

func hotter(a, b *keyCount) int {
	return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.text, b.text))
}

// forgetRare drops the rarer half. A hot key is never in it.
func (c *keyCounts) forgetRare() {
	for _, k := range slices.SortedFunc(maps.Values(c.counts), hotter)[countedKeys/2:] {
		delete(c.counts, k.text)
	}
}

func (c *keyCounts) hottest(fields []string) []cluster.HotKey {
	var top []*keyCount
	for _, k := range c.counts {
		if len(top) < shownKeys || hotter(k, top[shownKeys-1]) < 0 {
			at, _ := slices.BinarySearchFunc(top, k, hotter)
			top = slices.Insert(top, at, k)
			top = top[:min(len(top), shownKeys)]
		}
	}
	var hot []cluster.HotKey
	for _, k := range top {
		key := make([]topology.Value, len(c.key))
		for i, field := range c.key {
			key[i] = topology.Mask(fields[field], k.values[i])
		}
		hot = append(hot, cluster.HotKey{Key: key, Tasks: slices.Sorted(slices.Values(k.tasks)), Count: k.count, Share: float64(k.count) / float64(c.total)})
	}
	return hot
}

// appendBounded appends item and drops the oldest beyond limit.
func appendBounded[T any](list []T, item T, limit int) []T {
	if len(list) == limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
