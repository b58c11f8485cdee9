package kinds

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"stormtui/engine/topology"
)

func isScalar(v topology.Value) bool {
	return v.Type() != topology.ListType && v.Type() != topology.MapType
}

// isBlank reports a value that is missing: null, or an empty cell.
func isBlank(v topology.Value) bool {
	s, ok := v.AsString()
	return v.IsNull() || ok && s == ""
}

// toNumber returns v as an integer or a float, reading it if it is text.
func toNumber(v topology.Value) (topology.Value, bool) {
	s, isText := v.AsString()
	if !isText {
		f, ok := v.AsFloat()
		return v, ok && !math.IsNaN(f) && !math.IsInf(f, 0)
	}
	s = strings.TrimSpace(s)
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return topology.Int(n), true
	}
	f, err := strconv.ParseFloat(s, 64)
	return topology.Float(f), err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

func toFloat(v topology.Value) (float64, bool) {
	v, ok := toNumber(v)
	f, _ := v.AsFloat()
	return f, ok
}

// toInt also takes a float that is whole, such as 1e6.
func toInt(v topology.Value) (int64, bool) {
	v, ok := toNumber(v)
	if n, whole := v.AsInt(); whole {
		return n, true
	}
	f, _ := v.AsFloat()
	return int64(f), ok && f == math.Trunc(f) && math.Abs(f) < 1<<62
}

func toBool(v topology.Value) (b, ok bool) {
	switch strings.ToLower(v.String()) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

var (
	spelledDuration = regexp.MustCompile(`^([\d.]+) *(ms|millis|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)$`)
	durationUnits   = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}
)

// toDuration takes Go's durations, days, and units spelt out. Only 0 needs no unit.
func toDuration(v topology.Value) (time.Duration, bool) {
	if v.IsNull() {
		return 0, false
	}
	text := strings.TrimSpace(v.String())
	if d, err := time.ParseDuration(text); err == nil {
		return max(d, 0), d >= 0
	}
	m := spelledDuration.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	unit := durationUnits[m[2][0]]
	if m[2] == "ms" || strings.HasPrefix(m[2], "milli") {
		unit = time.Millisecond
	}
	f, err := strconv.ParseFloat(m[1], 64)
	if f *= float64(unit); err != nil || f >= 1<<62 {
		return 0, false
	}
	return time.Duration(f), true
}

// toList lets one item stand for a list of one.
func toList(v topology.Value) []topology.Value {
	if items, ok := v.AsList(); ok || v.IsNull() {
		return items
	}
	return []topology.Value{v}
}

// toTexts returns nil only for null.
func toTexts(v topology.Value) ([]string, bool) {
	if v.IsNull() {
		return nil, true
	}
	texts := []string{}
	for _, item := range toList(v) {
		if !isScalar(item) || item.IsNull() {
			return texts, false
		}
		texts = append(texts, item.String())
	}
	return texts, true
}

// asKey makes 12.0 the same key as 12.
func asKey(v topology.Value) topology.Value {
	if v.Type() == topology.FloatType {
		if n, whole := toInt(v); whole {
			return topology.Int(n)
		}
	}
	return v
}

// plus adds two numbers. Integers stay integers until they overflow.
func plus(a, b topology.Value) topology.Value {
	x, wholeA := a.AsInt()
	y, wholeB := b.AsInt()
	if sum := x + y; wholeA && wholeB && (sum > x) == (y > 0) {
		return topology.Int(sum)
	}
	f, _ := a.AsFloat()
	g, _ := b.AsFloat()
	return topology.Float(f + g)
}

// compare orders numbers by size, and anything else as text.
func compare(a, b topology.Value) int {
	x, wholeA := a.AsInt()
	y, wholeB := b.AsInt()
	if wholeA && wholeB {
		return cmp.Compare(x, y)
	}
	f, numberA := a.AsFloat()
	g, numberB := b.AsFloat()
	if numberA && numberB {
		return cmp.Compare(f, g)
	}
	return strings.Compare(a.String(), b.String())
}

// detach copies the strings in v, which may be parts of a far larger chunk of input.
func detach(v topology.Value) topology.Value {
	if s, ok := v.AsString(); ok {
		return topology.String(strings.Clone(s))
	}
	if items, ok := v.AsList(); ok {
		return topology.List(detachAll(items)...)
	}
	if entries, ok := v.AsMap(); ok {
		copied := make(topology.Map, len(entries))
		for i, e := range entries {
			copied[i] = topology.Entry{Key: strings.Clone(e.Key), Value: detach(e.Value)}
		}
		return topology.Object(copied)
	}
	return v
}

func detachAll(values []topology.Value) []topology.Value {
	copied := make([]topology.Value, len(values))
	for i, v := range values {
		copied[i] = detach(v)
	}
	return copied
}

// memo remembers what is too slow to work out on every keystroke.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]result[V]
}

type result[V any] struct {
	value V
	err   error
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	const most = 4096
	m.mu.Lock()
	r, ok := m.results[key]
	m.mu.Unlock()
	if ok {
		return r.value, r.err
	}
	r.value, r.err = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results == nil || len(m.results) >= most {
		m.results = map[K]result[V]{}
	}
	m.results[key] = r
	return r.value, r.err
}
