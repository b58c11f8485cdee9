package kinds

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
	"stormtui/engine/topology"
)

// mostRanks bounds the table of a Zipf distribution.
const mostRanks = 10_000_000

// draw is what a generator may go by.
type draw struct {
	ctx    component.Context
	random *rand.Rand
	// ordinal is the tuple's place among all of its component's, from 0.
	ordinal int64
}

// generator makes up one field, for one task.
type generator func(*draw) topology.Value

var generators = map[string]func(*call) (generator, error){
	"sequence": sequence, "seq": sequence, "uniform": uniform, "zipf": zipf, "choice": choice,
	"sentence": sentence, "time": timestamp, "now": timestamp,
}

func sequence(c *call) (generator, error) {
	start, err := c.whole(1, -1<<60, 1<<60, "start", "from")
	step, stepErr := c.whole(1, -1<<40, 1<<40, "step", "by")
	return func(d *draw) topology.Value { return topology.Int(start + step*d.ordinal) }, cmp.Or(err, stepErr)
}

func timestamp(*call) (generator, error) {
	return func(d *draw) topology.Value { return topology.Long(d.ctx.Now().UnixMilli()) }, nil
}

// uniform gives integers, both ends included, unless an end is written as a float.
func uniform(c *call) (generator, error) {
	bounds := [2]topology.Value{topology.Int(1), topology.Int(100)}
	if len(c.args) == 1 && len(c.named) == 0 {
		c.args = []topology.Value{bounds[0], c.args[0]}
	}
	for i, v := range []topology.Value{c.take("min", "from", "low"), c.take("max", "to", "high", "n")} {
		if n, ok := toNumber(v); ok {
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
		return func(d *draw) topology.Value {
			return topology.Int(least + int64(d.random.Uint64N(uint64(most-least)+1)))
		}, nil
	}
	return func(d *draw) topology.Value { return topology.Float(low + (high-low)*d.random.Float64()) }, nil
}

// zipf gives ranks from 1, or those with a prefix, or the values at those ranks.
func zipf(c *call) (generator, error) {
	values, prefix := toList(c.option("values", "of")), c.option("prefix")
	n, err := c.whole(cmp.Or(int64(len(values)), 1000), 1, cmp.Or(int64(len(values)), mostRanks), "n", "keys", "max", "size", "count")
	rank, skewErr := ranks(n, c.take("s", "skew", "exponent", "alpha"), 1)
	return func(d *draw) topology.Value {
		i := rank(d.random)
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
		if skew, ok = toFloat(written); !ok || skew < 0 {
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
func choice(c *call) (generator, error) {
	values, weights := slices.Concat(c.args, toList(c.option("values", "choices", "of", "from", "options"))), toList(c.option("weights"))
	if c.args = nil; len(values) == 0 {
		for _, e := range c.named {
			values, weights = append(values, topology.String(e.Key)), append(weights, e.Value)
		}
		c.named = nil
	}
	if len(values) == 0 || len(weights) > 0 && len(weights) != len(values) {
		return nil, errors.New("choice needs values, and a weight for each or for none")
	}
	sums, sum := make([]float64, len(values)), 0.0
	for i := range sums {
		weight, ok := 1.0, true
		if len(weights) > 0 {
			weight, ok = toFloat(weights[i])
		}
		if !ok || weight < 0 || weight > 1e100 {
			return nil, fmt.Errorf("the weight of %s must be a number, 0 or more", values[i])
		}
		sum += weight
		sums[i] = sum
	}
	return func(d *draw) topology.Value { return values[weighted(d.random, sums)] }, nil
}

// sentence takes a vocabulary as its size or as its words.
func sentence(c *call) (generator, error) {
	if len(c.args) > 1 && c.args[0].Type() == topology.StringType { // just the words
		c.named, c.args = c.named.With("vocabulary", topology.List(c.args...)), nil
	}
	length, err := c.whole(10, 1, 10_000, "words", "length")
	vocabulary := c.take("vocabulary", "vocab", "from")
	words, _ := vocabulary.AsList()
	size, ok := toInt(vocabulary)
	switch {
	case vocabulary.IsNull():
		size = 1000
	case len(words) > 0:
		size = int64(len(words))
	case !ok || size < 1 || size > mostRanks:
		return nil, fmt.Errorf("the vocabulary must be a list of words or a number from 1 to %d", mostRanks)
	}
	rank, skewErr := ranks(size, c.take("s", "skew", "zipf"), 0)
	var text []byte
	return func(d *draw) topology.Value {
		text = text[:0]
		for range length {
			if i := rank(d.random); len(words) > 0 {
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

// madeUp gives a field that nothing describes a hundred values named after it.
func madeUp(field string) generator {
	var values []topology.Value
	return func(d *draw) topology.Value {
		for i := len(values); i < 100; i++ {
			values = append(values, topology.String(field+"-"+strconv.Itoa(i+1)))
		}
		return values[d.random.IntN(len(values))]
	}
}
