package aggregate

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"stormtui/engine/topology"
)

// order compares keys by their values, which unlike their numbers do not depend on how tuples came.
func (x *keyIndex) order() func(m, n int32) int {
	var buffers [2][longestShort]byte
	return func(m, n int32) int {
		d, e := x.entries.at(m), x.entries.at(n)
		a, b := x.bytes(d, &buffers[0]), x.bytes(e, &buffers[1])
		switch textA, textB := d.layout() <= longestShort, e.layout() <= longestShort; {
		case textA && textB:
			return strings.Compare(a, b)
		case textA:
			return compareKeys(topology.String(a), unpackFirst(b))
		case textB:
			return compareKeys(unpackFirst(a), topology.String(b))
		}
		return comparePacked(a, b, x.width)
	}
}

// sort puts numbers in order. Comparing two keys costs two cache misses, so it
// first sorts by four bytes at a time, which it reads once for each key.
func (x *keyIndex) sort(numbers []int32) {
	s := keySorter{index: x, order: x.order()}
	if len(numbers) > fewKeys {
		s.items = make([]uint64, len(numbers))
	}
	s.sort(numbers, 0)
}

const (
	fewKeys     = 16
	deepestStep = 32
)

type keySorter struct {
	index *keyIndex
	order func(m, n int32) int
	// items have a digit above a key's number.
	items  []uint64
	buffer [longestShort]byte
}

// sort takes keys whose digits before that step are equal.
func (s *keySorter) sort(numbers []int32, step int) {
	if len(numbers) <= fewKeys || step > deepestStep {
		slices.SortFunc(numbers, s.order)
		return
	}
	items, next := s.items[:len(numbers)], deepestStep+1
	for i, n := range numbers {
		digit, more := s.digit(n, step)
		items[i] = uint64(digit)<<32 | uint64(n)
		if more {
			next = step + 1
		}
	}
	slices.Sort(items)
	for i, item := range items {
		numbers[i] = int32(item)
	}
	// A run uses only as many items as it is long, and so none of a later run's.
	for start := 0; start < len(items); {
		end := start + 1
		for end < len(items) && items[end]>>32 == items[start]>>32 {
			end++
		}
		if end-start > 1 {
			s.sort(numbers[start:end], next)
		}
		start = end
	}
}

// digit returns a piece of a key's first value that sorts as it does, and whether there are more.
// The first says whether it is a number.
func (s *keySorter) digit(n int32, step int) (digit uint32, more bool) {
	e := s.index.entries.at(n)
	text := s.index.bytes(e, &s.buffer)
	if e.layout() > longestShort {
		v := unpackFirst(text)
		if f, isNumber := v.AsFloat(); isNumber {
			bits := sortable(f)
			return [3]uint32{0, uint32(bits >> 32), uint32(bits)}[min(step, 2)], step < 2
		}
		text = v.String()
	}
	if step == 0 {
		return 1, true
	}
	var padded [4]byte
	copy(padded[:], text[min(4*(step-1), len(text)):])
	return binary.BigEndian.Uint32(padded[:]), len(text) > 4*step
}

// sortable returns bits that are in the order of the floats, with NaN first.
func sortable(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}
