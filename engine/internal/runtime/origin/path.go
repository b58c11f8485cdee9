package origin

import "math/bits"

// Root is the path of a message's own tuple.
const Root = 1

// hashed marks a path that was too long to be written out.
const hashed = 1 << 63

// Extend returns the path of the nth tuple, from 1, that is emitted for the tuple at path.
//
// A path is a 1 followed by a code for each emit. The code of n has a 1 for each
// binary digit after its first, then a 0, then those digits: 1 is 0, 2 is 100, 5
// is 11001. No code starts another, so paths differ where their emits do, and they
// sort as their emits came. Past 63 bits a path becomes a hash, which sorts anyhow.
func Extend(path, n uint64) uint64 {
	digits := uint(bits.Len64(n)-1) & 63
	if width := 2*digits + 1; uint(bits.LeadingZeros64(path)) > width {
		return path<<(width&63) | (1<<digits-1)<<((digits+1)&63) | n&(1<<digits-1)
	}
	return Mix(Mix(path)+n) | hashed
}

// PathOrder returns a number that sorts as the path does.
func PathOrder(path uint64) uint64 { return path << bits.LeadingZeros64(path) }

// Mix scrambles the bits of z, as SplitMix64 does.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
