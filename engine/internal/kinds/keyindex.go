package kinds

import "stormtui/engine/topology"

// keyIndex numbers keys in the order in which they first come.
type keyIndex struct {
	// texts holds keys that are one string, and others the rest, as JSON.
	texts, others map[string]int32
	// keys holds them end to end.
	keys    []topology.Value
	size    int
	scratch []byte
}

// find returns the number of key, which is size-1 if it is new.
func (x *keyIndex) find(key []topology.Value) int {
	if len(key) == 1 {
		if s, isText := key[0].AsString(); isText {
			if i, ok := x.texts[s]; ok {
				return int(i)
			}
			return x.add(&x.texts, key, "")
		}
	}
	x.scratch = x.scratch[:0]
	for _, v := range key {
		x.scratch = append(asKey(v).AppendJSON(x.scratch), ',')
	}
	if i, ok := x.others[string(x.scratch)]; ok {
		return int(i)
	}
	return x.add(&x.others, key, string(x.scratch))
}

func (x *keyIndex) add(index *map[string]int32, key []topology.Value, encoded string) int {
	for _, v := range key {
		x.keys = append(x.keys, detach(v))
	}
	if index == &x.texts {
		encoded = x.keys[len(x.keys)-1].String()
	}
	if *index == nil {
		*index = map[string]int32{}
	}
	(*index)[encoded] = int32(x.size)
	x.size++
	return x.size - 1
}

func (x *keyIndex) key(i int) []topology.Value {
	width := len(x.keys) / x.size
	return x.keys[i*width : (i+1)*width : (i+1)*width]
}
