package worker

// table holds something for each open tuple tree.
//
// The low half of a root counts up, so the trees of one spout lie side by side in
// slots, and are reached in the order of memory. A tree whose slot is taken, by one
// that is stuck or another spout's, goes to the others.
type table[V any] struct {
	slots  []tableSlot[V]
	others scattered[V]
	size   int
}

type tableSlot[V any] struct {
	root  uint64 // 0 when free
	value V
}

// newRoot makes the root of an executor's nth tree. Its lowest bit is left for traced.
func newRoot(random uint64, n uint32) uint64 { return random&^(1<<32-1) | uint64(n<<2) | 2 }

func (t *table[V]) home(root uint64) *tableSlot[V] { return &t.slots[int(root>>2)&(len(t.slots)-1)] }

// put returns the value of root, and whether it has just been made. The
// pointer is good until the table next changes.
func (t *table[V]) put(root uint64) (value *V, made bool) {
	if t.size*2 >= len(t.slots) {
		t.rebuild(max(2*len(t.slots), 8), func(uint64, *V) bool { return false })
	}
	return t.place(root)
}

func (t *table[V]) place(root uint64) (value *V, made bool) {
	switch slot := t.home(root); {
	case slot.root == root:
		return &slot.value, false
	case slot.root == 0 && !t.others.has(root):
		slot.root = root
		value, made = &slot.value, true
	default:
		value, made = t.others.put(root)
	}
	if made {
		t.size++
	}
	return value, made
}

// take removes root and returns its value.
func (t *table[V]) take(root uint64) (value V, found bool) {
	if t.size == 0 {
		return value, false
	}
	if slot := t.home(root); slot.root == root {
		value, found = slot.value, true
		*slot = tableSlot[V]{}
	} else {
		value, found = t.others.take(root)
	}
	if found {
		t.size--
	}
	return value, found
}

// any reports whether test holds for some entry.
func (t *table[V]) any(test func(*V) bool) bool {
	for _, slots := range [][]tableSlot[V]{t.slots, t.others.slots} {
		for i := range slots {
			if slots[i].root != 0 && test(&slots[i].value) {
				return true
			}
		}
	}
	return false
}

// sweep removes the entries for which drop is true, and gives back the room of a past burst.
func (t *table[V]) sweep(drop func(root uint64, value *V) bool) {
	length := len(t.slots)
	for length > 8 && t.size*8 < length {
		length /= 2
	}
	t.rebuild(length, drop)
}

func (t *table[V]) rebuild(length int, drop func(uint64, *V) bool) {
	old := *t
	*t = table[V]{slots: make([]tableSlot[V], length)}
	for _, slots := range [][]tableSlot[V]{old.slots, old.others.slots} {
		for i := range slots {
			if slot := &slots[i]; slot.root != 0 && !drop(slot.root, &slot.value) {
				value, _ := t.place(slot.root)
				*value = slot.value
			}
		}
	}
}
