package worker

// table holds something for each open tuple tree. Roots are random, so they are
// their own hash, and since it leaves no tombstones it never has to rebuild
// itself under the endless inserts and deletes, as a map would.
type table[V any] struct {
	slots []tableSlot[V]
	size  int
}

type tableSlot[V any] struct {
	root  uint64 // 0 when free
	value V
}

func (t *table[V]) home(root uint64) int { return int(root>>2) & (len(t.slots) - 1) }

// probe returns the slot that holds root, or the free one where it belongs.
func (t *table[V]) probe(root uint64) int {
	i := t.home(root)
	for t.slots[i].root != root && t.slots[i].root != 0 {
		i = (i + 1) & (len(t.slots) - 1)
	}
	return i
}

// put returns the value of root, and whether it has just been made. The
// pointer is good until the table next changes.
func (t *table[V]) put(root uint64) (value *V, made bool) {
	if t.size*2 >= len(t.slots) {
		t.rebuild(max(2*len(t.slots), 8), func(uint64, *V) bool { return false })
	}
	slot := &t.slots[t.probe(root)]
	if made = slot.root == 0; made {
		slot.root = root
		t.size++
	}
	return &slot.value, made
}

// take removes root and returns its value.
func (t *table[V]) take(root uint64) (value V, found bool) {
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

// any reports whether test holds for some entry.
func (t *table[V]) any(test func(*V) bool) bool {
	for i := range t.slots {
		if t.slots[i].root != 0 && test(&t.slots[i].value) {
			return true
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
	old := t.slots
	t.slots, t.size = make([]tableSlot[V], length), 0
	for i := range old {
		if slot := &old[i]; slot.root != 0 && !drop(slot.root, &slot.value) {
			t.slots[t.probe(slot.root)] = *slot
			t.size++
		}
	}
}
