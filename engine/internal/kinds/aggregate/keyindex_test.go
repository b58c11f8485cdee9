package aggregate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// The keys differ in one byte, at every place of every length on both sides of longestShort.
func TestKeyIndexTellsAllTextsApart(t *testing.T) {
	keys := []string{""}
	for n := longestShort + 2; n > 0; n-- {
		keys = append(keys, strings.Repeat("\x00", n))
		for at := range n {
			keys = append(keys, strings.Repeat("\x00", at)+"x"+strings.Repeat("\x00", n-at-1))
		}
	}
	index := keyIndex{width: 1}
	for pass := range 2 {
		for want, key := range keys {
			got, added := index.find([]topology.Value{topology.String(key)})
			if int(got) != want || added != (pass == 0) || index.appendKey(nil, got)[0].String() != key {
				t.Fatalf("%q has number %d, want %d", key, got, want)
			}
		}
	}
}

func TestKeyIndexGivesANumberBackAsItCame(t *testing.T) {
	forms := []topology.Value{topology.Int(-12), topology.Long(-12), topology.Float(-12)}
	for _, first := range forms {
		index := keyIndex{width: 2}
		index.find([]topology.Value{topology.String("a"), first})
		for _, later := range forms {
			n, added := index.find([]topology.Value{topology.String("a"), later})
			if got := index.appendKey(nil, n)[1]; added || !got.Equal(first) || got.IsLong() != first.IsLong() {
				t.Errorf("after %s, %s is new (%v) or comes back as %s", first, later, added, got)
			}
		}
	}
}

func TestKeyIndexFollowsAMapThroughRemovals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	index, numbers := keyIndex{width: 1}, map[string]int32{}
	for range 50_000 {
		n := random.IntN(300)
		key := []topology.Value{topology.Int(int64(n)), topology.String(fmt.Sprint(n)), topology.String(fmt.Sprintf("%040d", n))}[random.IntN(3):][:1]
		name := string(key[0].AppendJSON(nil))
		got, added := index.find(key)
		if want, known := numbers[name]; added == known || known && got != want || !index.appendKey(nil, got)[0].Equal(key[0]) {
			t.Fatalf("%s has number %d (added: %v), and had %d (known: %v)", name, got, added, want, known)
		}
		numbers[name] = got
		if random.IntN(2) == 0 {
			index.remove(got)
			delete(numbers, name)
		}
	}
	if index.count() != len(numbers) || index.size() > 64<<10 {
		t.Errorf("%d keys in %d bytes, want %d keys", index.count(), index.size(), len(numbers))
	}
}

func TestKeysAreSortedByTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	value := func() topology.Value {
		n := random.Int64N(400) - 200
		return []topology.Value{
			topology.Int(n), topology.Int(1<<60 + n), topology.Float(float64(n) / 8), topology.Float(math.NaN()), {}, topology.Bool(n > 0), topology.List(topology.Int(n)),
			topology.String(fmt.Sprint(n)), topology.String(fmt.Sprintf("%020d", n)), topology.String(fmt.Sprintf("%0200d", n)), topology.String(strings.Repeat("\x00", int(n&31))),
		}[random.IntN(11)]
	}
	byValue := func(a, b topology.Value) int { return compareKeys(number.Whole(a), number.Whole(b)) }
	for width := 1; width <= 2; width++ {
		index := keyIndex{width: width}
		for range 3000 {
			index.find([]topology.Value{value(), value()}[:width])
		}
		all := slices.Collect(index.all)
		index.sort(all)
		for i := 1; i < len(all); i++ {
			if a, b := index.appendKey(nil, all[i-1]), index.appendKey(nil, all[i]); slices.CompareFunc(a, b, byValue) >= 0 {
				t.Fatalf("%s is before %s", a, b)
			}
		}
	}
}
