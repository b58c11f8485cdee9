package jvm

import (
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"stormtui/engine/topology"
)

// handles ties the objects that only a JVM can hold to the values that stand for them here.
//
// A spout emits an Order. The JVM keeps it as object 7, and sends the view
// {"id": "a", "amount": 3}. That is an ordinary map, which traces show and a filter
// can read. It is known by its address: when this very map goes to a Java bolt, 7 is
// sent in its place. Once Go has collected the map, wherever it was queued, kept or
// dropped, the JVM is told to release 7.
type handles struct {
	// any spares topologies without such objects the lock.
	any atomic.Bool

	mu     sync.RWMutex
	byAddr map[uintptr]handle
	// replaced are those whose address was taken by another before a sweep.
	replaced []handle
}

type handle struct {
	owner *JVM
	id    uint64
	view  weak.Pointer[byte]
	// length and sort tell the view from a part of it that starts at the same address.
	length int
	sort   topology.Type
}

// content returns where a string, a list or a map is in memory, or nil.
func content(v topology.Value) (first *byte, length int) {
	if s, ok := v.AsString(); ok && s != "" {
		return unsafe.StringData(s), len(s)
	}
	if items, _ := v.AsList(); len(items) > 0 {
		return (*byte)(unsafe.Pointer(&items[0])), len(items)
	}
	if entries, _ := v.AsMap(); len(entries) > 0 {
		return (*byte)(unsafe.Pointer(&entries[0])), len(entries)
	}
	return nil, 0
}

// withOwnAddress returns view as it is, or as text if it is a scalar or empty.
func withOwnAddress(view topology.Value) topology.Value {
	if first, _ := content(view); first != nil && view.Type() != topology.StringType {
		return view
	}
	text := view.String()
	if text == "" {
		text = `""`
	}
	// Go packs smaller allocations together, and gives a single byte none at all.
	const ownAllocation = 16
	memory := append(make([]byte, 0, max(len(text), ownAllocation)), text...)
	return topology.String(unsafe.String(&memory[0], len(text)))
}

func (h *handles) add(owner *JVM, id uint64, view topology.Value) topology.Value {
	view = withOwnAddress(view)
	first, length := content(view)
	added := handle{owner: owner, id: id, view: weak.Make(first), length: length, sort: view.Type()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byAddr == nil {
		h.byAddr = map[uintptr]handle{}
		h.any.Store(true)
	}
	address := uintptr(unsafe.Pointer(first))
	if old, taken := h.byAddr[address]; taken {
		h.replaced = append(h.replaced, old)
	}
	h.byAddr[address] = added
	return view
}

func (h *handles) find(v topology.Value) (handle, bool) {
	if !h.any.Load() {
		return handle{}, false
	}
	first, length := content(v)
	if first == nil {
		return handle{}, false
	}
	h.mu.RLock()
	found, ok := h.byAddr[uintptr(unsafe.Pointer(first))]
	h.mu.RUnlock()
	return found, ok && found.length == length && found.sort == v.Type() && found.view.Value() == first
}

// sweep forgets the views that have been collected, and returns the ids of those that are owner's.
func (h *handles) sweep(owner *JVM) []uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	gone := h.replaced
	h.replaced = nil
	for address, each := range h.byAddr {
		if each.view.Value() == nil {
			gone = append(gone, each)
			delete(h.byAddr, address)
		}
	}
	var ids []uint64
	for _, each := range gone {
		if each.owner == owner {
			ids = append(ids, each.id)
		}
	}
	return ids
}
