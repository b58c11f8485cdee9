package aggregate

import (
	"math/bits"
	"math/rand/v2"

	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// keyIndex numbers keys in the order in which they first come.
type keyIndex struct {
	// short and texts hold keys that are one string, and others the rest, as JSON.
	short         shortTexts
	texts, others map[string]int32
	// keys holds them end to end.
	keys    []topology.Value
	size    int
	scratch []byte
}

// find returns the number of key, which is size-1 if it is new.
func (x *keyIndex) find(key []topology.Value) int {
	if len(key) == 1 {
		if s, isText := key[0].AsString(); isText && len(s) <= longestShort {
			i := x.short.find(s, x.size)
			if i == x.size {
				x.add(key)
			}
			return i
		} else if isText {
			if i, ok := x.texts[s]; ok {
				return int(i)
			}
			i := x.add(key)
			return remember(&x.texts, x.keys[i].String(), i)
		}
	}
	x.scratch = x.scratch[:0]
	for _, v := range key {
		x.scratch = append(asKey(v).AppendJSON(x.scratch), ',')
	}
	if i, ok := x.others[string(x.scratch)]; ok {
		return int(i)
	}
	return remember(&x.others, string(x.scratch), x.add(key))
}

func (x *keyIndex) add(key []topology.Value) int {
	for _, v := range key {
		x.keys = append(x.keys, kit.Detach(v))
	}
	x.size++
	return x.size - 1
}

func remember(index *map[string]int32, text string, i int) int {
	if *index == nil {
		*index = map[string]int32{}
	}
	(*index)[text] = int32(i)
	return i
}

func (x *keyIndex) key(i int) []topology.Value {
	width := len(x.keys) / x.size
	return x.keys[i*width : (i+1)*width : (i+1)*width]
}

const longestShort = 16

// shortTexts is a hash table for the usual key, a short string. It is small
// enough to stay in the processor's cache, where a map, which follows a pointer
// to compare each key, is the largest cost of a word count.
type shortTexts struct {
	// slots hold a key's number plus one, or 0 if free. The number is also its
	// place in entries, so its total can be fetched while it is being compared.
	slots   []uint32
	entries []shortText
}

type shortText struct {
	// words are pieces of the string, which may overlap and between them are all of it.
	words [4]uint32
	// length is notShort where the key of that number is of another sort.
	length uint32
}

const notShort = longestShort + 1

// The seeds keep input from being made to collide. They decide no order that can be seen.
var shortSeeds = [2]uint64{rand.Uint64(), rand.Uint64()}

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func hashShort(a, b, c, d, length uint32) int {
	high, low := bits.Mul64((uint64(a)<<32|uint64(b))^shortSeeds[0], (uint64(c)<<32|uint64(d))^shortSeeds[1])
	return int(((high ^ low) + uint64(length)) * 0x9e3779b97f4a7c15 >> 33)
}

// find returns the number of s, and gives it next if it has none.
func (t *shortTexts) find(s string, next int) int {
	var a, b, c, d uint32
	if n := len(s); n >= 4 {
		inner := n >> 3 << 2 // no branch on the length, which cannot be predicted
		a, b, c, d = load32(s), load32(s[inner:]), load32(s[n-4-inner:]), load32(s[n-4:])
	} else if n > 0 {
		a = uint32(s[0]) | uint32(s[n/2])<<8 | uint32(s[n-1])<<16
	}
	if 3*len(t.entries) >= len(t.slots) {
		t.grow()
	}
	length := uint32(len(s))
	for i := hashShort(a, b, c, d, length); ; i++ {
		slot := &t.slots[i&(len(t.slots)-1)]
		if *slot == 0 {
			for len(t.entries) < next {
				t.entries = append(t.entries, shortText{length: notShort})
			}
			t.entries = append(t.entries, shortText{[4]uint32{a, b, c, d}, length})
			*slot = uint32(len(t.entries))
			return next
		}
		if e := &t.entries[*slot-1]; (e.words[0]^a)|(e.words[1]^b)|(e.words[2]^c)|(e.words[3]^d)|(e.length^length) == 0 {
			return int(*slot - 1)
		}
	}
}

func (t *shortTexts) grow() {
	t.slots = make([]uint32, 8<<bits.Len(uint(len(t.entries)*3/8)))
	for n, e := range t.entries {
		if e.length == notShort {
			continue
		}
		i := hashShort(e.words[0], e.words[1], e.words[2], e.words[3], e.length)
		for t.slots[i&(len(t.slots)-1)] != 0 {
			i++
		}
		t.slots[i&(len(t.slots)-1)] = uint32(n + 1)
	}
}
