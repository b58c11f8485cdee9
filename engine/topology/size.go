package topology

// valueBytes is the size of a Value itself.
const valueBytes = 16

// SizeOf returns roughly the memory that values take, with what they point to.
func SizeOf(values []Value) int {
	size := valueBytes * len(values)
	for i := range values {
		switch v := &values[i]; v.Type() {
		case StringType, BigIntType:
			size += int(v.n & lengthMask)
		case ListType:
			items, _ := v.AsList()
			size += SizeOf(items)
		case MapType:
			entries, _ := v.AsMap()
			for _, e := range entries {
				size += valueBytes + len(e.Key) + SizeOf([]Value{e.Value})
			}
		default:
		}
	}
	return size
}
