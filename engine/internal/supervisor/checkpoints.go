package supervisor

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/seal"
	"stormtui/engine/internal/store"
	"stormtui/engine/internal/textio"
)

// checkpoints keeps a topology's state in the store, for the next host. It
// implements worker.Checkpoints.
//
// Each Save makes one numbered node, so it is atomic however many parts it has.
// A node holds only the parts that changed, until such nodes would outweigh the
// last whole one. Then a whole one takes the place of them all, in the same write:
//
//	Save(a, b, c)   @1 whole: a b c
//	Save(a)         @1, @2: a
//	Save(a, b)      @1, @2, @3: a b
//	Save(b)         @4 whole: a b c     with a and c read back from the store
//
// Nodes with other names are the first release's, one for each task and in
// clear. They are read as parts of those names, and go with the first Save.
type checkpoints struct {
	store store.Store
	id    string
	key   *seal.Key
	// most bounds what is unpacked, and limit what one node holds.
	most  int64
	limit int
	// disk is nil for a store in memory.
	disk *checkpointRate

	// names are the parts that the store holds. It is nil before Load.
	names map[string]bool
	// spacing is the wait that the last Save has earned.
	spacing time.Duration
	// tooLarge says why the last Save wrote nothing, if that was its size.
	tooLarge atomic.Pointer[string]
}

const (
	// mostChanges bounds the nodes that follow a whole one.
	mostChanges = 50
	// mostRemovals keeps a write within one ZooKeeper request.
	mostRemovals = 1000
)

func (p *Pool) newCheckpoints(id string, key *seal.Key) *checkpoints {
	c := &checkpoints{store: p.Store, id: id, key: key, most: p.Memory.Bytes(), limit: math.MaxInt}
	if p.Shared {
		c.limit, c.disk = limits.SharedStateBytes, &p.checkpointRate
	}
	return c
}

func (c *checkpoints) dir() string { return records.Checkpoints.Path(c.id) }

func (c *checkpoints) path(number int) string { return c.dir() + "/@" + strconv.Itoa(number) }

// numbered returns the numbers among the names of nodes, in order.
func numbered(names []string) (numbers []int) {
	for _, name := range names {
		digits, marked := strings.CutPrefix(name, "@")
		if number, err := strconv.Atoi(digits); marked && err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Load returns every part.
func (c *checkpoints) Load() (map[string][]byte, error) {
	parts, err := c.read()
	if err == nil {
		c.names = map[string]bool{}
		c.remember(parts)
	}
	return parts, err
}

func (c *checkpoints) read() (map[string][]byte, error) {
	names, err := c.store.Children(c.dir())
	if err != nil && !errors.Is(err, store.ErrNoNode) {
		return nil, err
	}
	numbers := numbered(names)
	if len(numbers) == 0 {
		return c.readTasks(names)
	}
	parts := map[string][]byte{}
	for i, number := range numbers {
		saved, _, err := records.Get[records.Checkpoint](c.store, c.path(number))
		if err != nil {
			return nil, err
		}
		if saved.Whole {
			clear(parts)
		} else if i == 0 || numbers[i-1] != number-1 {
			return nil, fmt.Errorf("%s is missing", c.path(number-1))
		}
		if err := saved.ApplyTo(parts, c.path(number), c.key, c.most); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (c *checkpoints) readTasks(names []string) (map[string][]byte, error) {
	parts := map[string][]byte{}
	for _, name := range names {
		node, err := c.store.Get(store.Join(c.dir(), name))
		if err != nil {
			return nil, err
		}
		key, err := url.PathUnescape(name)
		if err != nil {
			return nil, fmt.Errorf("%s holds a node that is no checkpoint: %w", c.dir(), err)
		}
		parts[key] = node.Data
	}
	return parts, nil
}

// Save writes all of these changes, or none. A nil part is removed. After a
// failure, the next call must repeat them.
func (c *checkpoints) Save(changed map[string][]byte) error {
	c.spacing = time.Second
	// If the tree lags, the node below exists already and nothing is written.
	dir := c.store.Tree().Find(c.dir())
	numbers := numbered(dir.Names())
	path := c.path(1)
	if len(numbers) > 0 {
		path = c.path(numbers[len(numbers)-1] + 1)
	}
	whole := c.replacesAll(changed)
	data := records.Encode(records.NewCheckpoint(path, c.key, whole, changed))
	if !whole && len(data) <= c.limit && !c.canAppend(numbers, len(data)) {
		parts, err := c.read()
		if err != nil {
			return err
		}
		maps.Copy(parts, changed)
		whole = true
		data = records.Encode(records.NewCheckpoint(path, c.key, whole, parts))
	}
	if len(data) > c.limit {
		return c.refuse(len(data))
	}

	ops := []store.Op{records.Exists(records.Topologies.Path(c.id))}
	if dir == nil {
		ops = append(ops, store.CreateOp(c.dir(), nil))
	}
	ops = append(ops, store.CreateOp(path, data))
	if whole {
		ops = append(ops, c.removals(dir, numbers)...)
	}
	if err := c.store.Multi(ops...); err != nil {
		return err
	}
	c.remember(changed)
	c.tooLarge.Store(nil)
	c.spacing = c.disk.spacing(c.id, len(data), time.Now())
	return nil
}

// Spacing returns how long to wait after the last Save.
func (c *checkpoints) Spacing() time.Duration { return c.spacing }

func (c *checkpoints) replacesAll(changed map[string][]byte) bool {
	for name := range c.names {
		if _, replaced := changed[name]; !replaced {
			return false
		}
	}
	return c.names != nil
}

// canAppend reports whether changes of that size may follow the nodes that there are.
func (c *checkpoints) canAppend(numbers []int, size int) bool {
	if len(numbers) == 0 || len(numbers) > mostChanges {
		return false
	}
	tree := c.store.Tree()
	sizeOf := func(number int) int {
		if node := tree.Find(c.path(number)); node != nil {
			return node.Size
		}
		return 0
	}
	for _, number := range numbers[1:] {
		size += sizeOf(number)
	}
	return size <= sizeOf(numbers[0])
}

// removals returns the ops that remove what a whole checkpoint replaces.
func (c *checkpoints) removals(dir *store.Tree, numbers []int) (ops []store.Op) {
	for _, number := range numbers {
		ops = append(ops, records.Delete(c.path(number)))
	}
	for _, name := range dir.Names() {
		if len(ops) < mostRemovals && numbered([]string{name}) == nil {
			ops = append(ops, records.Delete(store.Join(c.dir(), name)))
		}
	}
	return ops
}

func (c *checkpoints) remember(changed map[string][]byte) {
	if c.names == nil {
		return
	}
	for name, data := range changed {
		if data == nil {
			delete(c.names, name)
		} else {
			c.names[name] = true
		}
	}
}

func (c *checkpoints) refuse(size int) error {
	why := fmt.Sprintf("its state packs into %s, and ZooKeeper holds at most %s for a topology; "+
		"it runs on, but a new host would resume it from the last checkpoint that fitted", textio.Size(size), textio.Size(c.limit))
	c.tooLarge.Store(&why)
	c.spacing = time.Minute
	return fmt.Errorf("%w: %s", store.ErrTooLarge, why)
}

// warning says why the store is behind, if that will not pass. c may be nil.
func (c *checkpoints) warning() string {
	if c == nil {
		return ""
	}
	if why := c.tooLarge.Load(); why != nil {
		return *why
	}
	return ""
}

// checkpointRate shares out what a host's checkpoints may add to ZooKeeper's log,
// equally among the topologies whose state is changing.
type checkpointRate struct {
	mu sync.Mutex
	// busyUntil is when each topology stops counting, unless it saves again.
	busyUntil map[string]time.Time
}

const (
	// checkpointBytesPerSecond is 0.7 GB a day.
	checkpointBytesPerSecond = 8000
	// longestSpacing bounds the work that a new host has to do again.
	longestSpacing = 10 * time.Minute
)

func (r *checkpointRate) spacing(id string, size int, now time.Time) time.Duration {
	if r == nil {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.busyUntil == nil {
		r.busyUntil = map[string]time.Time{}
	}
	maps.DeleteFunc(r.busyUntil, func(other string, until time.Time) bool { return other == id || until.Before(now) })
	busy := len(r.busyUntil) + 1
	wait := min(time.Duration(size+store.WriteOverhead)*time.Second/checkpointBytesPerSecond*time.Duration(busy), longestSpacing)
	r.busyUntil[id] = now.Add(wait + 10*time.Second)
	return wait
}
