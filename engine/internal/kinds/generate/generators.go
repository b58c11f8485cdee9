package generate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"weak"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// mostRanks bounds the table of a Zipf distribution.
const mostRanks = 10_000_000

// Draw is what a generator may go by.
type Draw struct {
	Ctx    component.Context
	Random *rand.Rand
	// ordinal is the tuple's place among all of its component's, from 0.
	ordinal int64
	source  rand.PCG
}

// Reseed makes Random give the numbers of that seed.
func (d *Draw) Reseed(seed uint64) {
	if d.Random == nil {
		d.Random = rand.New(&d.source)
	}
	// Seeds that follow each other must not give draws that do.
	d.source.Seed(seed, seed)
	d.source.Seed(d.source.Uint64(), d.source.Uint64())
}

// Generator makes up one field, for one task.
type Generator func(*Draw) topology.Value

var generators = map[string]func(*kit.Call) (Generator, error){
	"sequence": sequence, "seq": sequence, "uniform": uniform, "zipf": zipf, "choice": choice,
	"sentence": sentence, "time": timestamp, "now": timestamp,
}

func sequence(c *kit.Call) (Generator, error) {
	start, err := c.Whole(1, -1<<60, 1<<60, "start", "from")
	step, stepErr := c.Whole(1, -1<<40, 1<<40, "step", "by")
	return func(d *Draw) topology.Value { return topology.Int(start + step*d.ordinal) }, cmp.Or(err, stepErr)
}

func timestamp(*kit.Call) (Generator, error) {
	return func(d *Draw) topology.Value { return topology.Long(d.Ctx.Now().UnixMilli()) }, nil
}

// uniform gives integers, both ends included, unless an end is written as a float.
func uniform(c *kit.Call) (Generator, error) {
	bounds := [2]topology.Value{topology.Int(1), topology.Int(100)}
	if len(c.Args) == 1 && len(c.Named) == 0 {
		c.Args = []topology.Value{bounds[0], c.Args[0]}
	}
	for i, v := range []topology.Value{c.Take("min", "from", "low"), c.Take("max", "to", "high", "n")} {
		if n, ok := coerce.Number(v); ok {
			bounds[i] = n
		} else if !v.IsNull() {
			return nil, fmt.Errorf("the ends of uniform must be numbers, not %s", v)
		}
	}
	low, _ := bounds[0].AsFloat()
	high, _ := bounds[1].AsFloat()
	least, wholeLow := bounds[0].AsInt()
	most, wholeHigh := bounds[1].AsInt()
	switch {
	case low > high || wholeLow && wholeHigh && least > most:
		return nil, fmt.Errorf("uniform's min, %s, is above its max, %s", bounds[0], bounds[1])
	case high-low >= 1<<63:
		return nil, errors.New("uniform's ends are too far apart")
	case wholeLow && wholeHigh:
		return func(d *Draw) topology.Value {
			return topology.Int(least + int64(d.Random.Uint64N(uint64(most-least)+1)))
		}, nil
	}
	return func(d *Draw) topology.Value { return topology.Float(low + (high-low)*d.Random.Float64()) }, nil
}

// zipf gives ranks from 1, or those with a prefix, or the values at those ranks.
func zipf(c *kit.Call) (Generator, error) {
	values := coerce.List(c.Option("values", "of"))
	prefix := c.Option("prefix")
	n, err := c.Whole(cmp.Or(int64(len(values)), 1000), 1, cmp.Or(int64(len(values)), mostRanks), "n", "keys", "max", "size", "count")
	rank, skewErr := ranks(n, c.Take("s", "skew", "exponent", "alpha"), 1)
	return func(d *Draw) topology.Value {
		i := rank(d.Random)
		switch {
		case len(values) > 0:
			return values[i]
		case !prefix.IsNull():
			return topology.String(prefix.String() + strconv.Itoa(i+1))
		}
		return topology.Int(int64(i + 1))
	}, cmp.Or(err, skewErr)
}

// ranks draws from 0 to n-1, i with weight 1/(i+1)^skew. Its table is made at the first draw.
func ranks(n int64, written topology.Value, skew float64) (func(*rand.Rand) int, error) {
	if !written.IsNull() {
		var ok bool
		skew, ok = coerce.Float(written)
		if !ok || skew < 0 {
			return nil, fmt.Errorf("the skew must be a number, 0 or more, not %s", written)
		}
	}
	if skew == 0 {
		return func(r *rand.Rand) int { return r.IntN(int(n)) }, nil
	}
	table := sync.OnceValue(func() *rankTable { return sharedRanks(n, skew) })
	return func(r *rand.Rand) int { return weighted(r, table().sums) }, nil
}

// rankTable holds the running sums of the ranks' weights.
type rankTable struct {
	skew float64
	sums []float64
}

// rankTables are those in use. One can take 80 MB, so tasks share them.
var rankTables struct {
	sync.Mutex
	all []weak.Pointer[rankTable]
}

func sharedRanks(n int64, skew float64) *rankTable {
	rankTables.Lock()
	defer rankTables.Unlock()
	rankTables.all = slices.DeleteFunc(rankTables.all, func(p weak.Pointer[rankTable]) bool { return p.Value() == nil })
	for _, p := range rankTables.all {
		if t := p.Value(); t != nil && t.skew == skew && int64(len(t.sums)) == n {
			return t
		}
	}
	t, sum := &rankTable{skew, make([]float64, n)}, 0.0
	for i := range t.sums {
		sum += math.Pow(float64(i+1), -skew)
		t.sums[i] = sum
	}
	rankTables.all = append(rankTables.all, weak.Make(t))
	return t
}

// weighted draws an index from the running sums of weights.
func weighted(r *rand.Rand, sums []float64) int {
	i, _ := slices.BinarySearch(sums, (1-r.Float64())*sums[len(sums)-1])
	return i
}

// choice takes values, values with weights, or a map from value to weight.
func choice(c *kit.Call) (Generator, error) {
	values := slices.Concat(c.Args, coerce.List(c.Option("values", "choices", "of", "from", "options")))
	weights := coerce.List(c.Option("weights"))
	c.Args = nil
	if len(values) == 0 {
		for _, e := range c.Named {
			values = append(values, topology.String(e.Key))
			weights = append(weights, e.Value)
		}
		c.Named = nil
	}
	if len(values) == 0 || len(weights) > 0 && len(weights) != len(values) {
		return nil, errors.New("choice needs values, and a weight for each or for none")
	}
	sums, sum := make([]float64, len(values)), 0.0
	for i := range sums {
		weight, ok := 1.0, true
		if len(weights) > 0 {
			weight, ok = coerce.Float(weights[i])
		}
		if !ok || weight < 0 || weight > 1e100 {
			return nil, fmt.Errorf("the weight of %s must be a number, 0 or more", values[i])
		}
		sum += weight
		sums[i] = sum
	}
	return func(d *Draw) topology.Value { return values[weighted(d.Random, sums)] }, nil
}

// sentence takes a vocabulary as its size or as its words.
func sentence(c *kit.Call) (Generator, error) {
	if len(c.Args) > 1 && c.Args[0].Type() == topology.StringType { // just the words
		c.Named = c.Named.With("vocabulary", topology.List(c.Args...))
		c.Args = nil
	}
	length, err := c.Whole(10, 1, 10_000, "words", "length")
	vocabulary := c.Take("vocabulary", "vocab", "from")
	words, _ := vocabulary.AsList()
	size, ok := coerce.Int(vocabulary)
	switch {
	case vocabulary.IsNull():
		size = 1000
	case len(words) > 0:
		size = int64(len(words))
	case !ok || size < 1 || size > mostRanks:
		return nil, fmt.Errorf("the vocabulary must be a list of words or a number from 1 to %d", mostRanks)
	}
	rank, skewErr := ranks(size, c.Take("s", "skew", "zipf"), 0)
	var text []byte
	return func(d *Draw) topology.Value {
		text = text[:0]
		for range length {
			if i := rank(d.Random); len(words) > 0 {
				text = append(append(text, words[i].String()...), ' ')
			} else {
				text = append(appendWord(text, i), ' ')
			}
		}
		return topology.String(string(text[:len(text)-1]))
	}, cmp.Or(err, skewErr)
}

// appendWord spells a number in syllables, so that each has a word of its own.
func appendWord(dst []byte, n int) []byte {
	const consonants, vowels = "bdfghklmnprstvwz", "aeio"
	for n += len(consonants) * len(vowels); n > 0; n /= len(consonants) * len(vowels) {
		dst = append(dst, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return dst
}

// MadeUp gives a field that nothing describes a hundred values named after it.
func MadeUp(field string) Generator {
	var values []topology.Value
	return func(d *Draw) topology.Value {
		for i := len(values); i < 100; i++ {
			values = append(values, topology.String(field+"-"+strconv.Itoa(i+1)))
		}
		return values[d.Random.IntN(len(values))]
	}
}
