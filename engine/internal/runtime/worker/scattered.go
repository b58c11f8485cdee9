package worker

// scattered is a hash table of trees. The high half of a root is random, so it is its
// own hash, and since this leaves no tombstones it never has to rebuild itself
// under the endless inserts and deletes, as a map would.
type scattered[V any] struct {
	slots []tableSlot[V]
	size  int
}

func (t *scattered[V]) home(root uint64) int { return int(root>>32) & (len(t.slots) - 1) }

// probe returns the slot that holds root, or the free one where it belongs.
func (t *scattered[V]) probe(root uint64) int {
	i := t.home(root)
	for t.slots[i].root != root && t.slots[i].root != 0 {
		i = (i + 1) & (len(t.slots) - 1)
	}
	return i
}

func (t *scattered[V]) has(root uint64) bool {
	return t.size > 0 && t.slots[t.probe(root)].root == root
}

func (t *scattered[V]) put(root uint64) (value *V, made bool) {
	if t.size*2 >= len(t.slots) {
		t.grow()
	}
	slot := &t.slots[t.probe(root)]
	made = slot.root == 0
	if made {
		slot.root = root
		t.size++
	}
	return &slot.value, made
}

// take removes root and returns its value.
func (t *scattered[V]) take(root uint64) (value V, found bool) {
	if t.size == 0 {
		return value, false
	}
	hole := t.probe(root)
	if t.slots[hole].root == 0 {
		return value, false
	}
	value, mask := t.slots[hole].value, len(t.slots)-1
	for i := (hole + 1) & mask; t.slots[i].root != 0; i = (i + 1) & mask {
		// An entry moves back unless the hole lies before its home.
		if (i-t.home(t.slots[i].root))&mask >= (i-hole)&mask {
			t.slots[hole], hole = t.slots[i], i
		}
	}
	t.slots[hole] = tableSlot[V]{}
	t.size--
	return value, true
}

func (t *scattered[V]) grow() {
	old := t.slots
	t.slots = make([]tableSlot[V], max(2*len(old), 8))
	for i := range old {
		if old[i].root != 0 {
			t.slots[t.probe(old[i].root)] = old[i]
		}
	}
}
