package aggregate

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

var record = flag.Bool("record", false, "write the saved states of a new format to testdata")

type nowhere struct{}

func (nowhere) emit([]topology.Value, int64, int64, int32) {}
func (nowhere) crowded() bool                              { return false }

// sample is an empty state, and a way to give it its n-th row.
type sample struct {
	component.State
	add func(key []topology.Value, n int64)
}

func windowSample(t *testing.T, s windowSettings) sample {
	w := newRig(t, 0, s).tasks[0]
	return sample{w, func(key []topology.Value, n int64) {
		w.seen++
		r := row{key: key, at: n, order: n, arguments: slices.Repeat([]topology.Value{topology.Float(float64(n) / 4)}, w.width-1)}
		w.windows.add(&r, component.BeforeAll, nowhere{})
	}}
}

func samples(t *testing.T) map[string]sample {
	counts, sums := &tallies{keys: keyIndex{width: 1}, gathers: true}, &tallies{keys: keyIndex{width: 1}, summing: true}
	join := &joinState{progress: newProgress(nil), sides: [2]joinRows{newJoinRows(1, true), newJoinRows(1, false)}}
	dedupe := &dedupeState{progress: newProgress(nil), within: hour, keys: keyIndex{width: 1}, byAge: newTree(passed.less), queue: newSorter(), width: 1}
	return map[string]sample{
		"count":    {counts, func(key []topology.Value, _ int64) { counts.mark(counts.add(key, topology.Int(1))) }},
		"sum":      {sums, func(key []topology.Value, n int64) { sums.add(key, topology.Float(float64(n)/10)) }},
		"sliding":  windowSample(t, windowSettings{length: extent{20, milliseconds}, slide: extent{10, milliseconds}}),
		"sessions": windowSample(t, windowSettings{gap: 5}),
		"per key":  windowSample(t, windowSettings{length: extent{size: 4}, slide: extent{size: 2}, perKey: true}),
		"join": {join, func(key []topology.Value, n int64) {
			join.add(int(n%2), &joinRow{key: join.keyOf(key), at: n, values: string(appendPacked(nil, key))})
		}},
		"dedupe": {dedupe, func(key []topology.Value, n int64) {
			dedupe.admit(key, n)
			dedupe.queue.add(n, key, nil)
		}},
	}
}

// entriesOf returns those with a key, since the task's own counts what it loads.
func entriesOf(t *testing.T, name string, state component.State) (lines []string) {
	err := state.Save(func(key []topology.Value, data []byte) {
		if key != nil {
			lines = append(lines, fmt.Sprintf("%s\t%s\t%q", name, key[0], data))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestStatesOfFormat1StillLoad(t *testing.T) {
	const fixture = "testdata/format1.txt"
	var made []string
	for name, s := range samples(t) {
		for n, key := range []string{"a", "b"} {
			s.add([]topology.Value{topology.String(key)}, int64(7*n+1))
		}
		made = append(made, entriesOf(t, name, s)...)
	}
	slices.Sort(made)
	if *record {
		if err := os.WriteFile(fmt.Sprintf("testdata/format%d.txt", entryFormat), []byte(strings.Join(made, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(fixture)
	if err != nil {
		t.Fatal(err)
	}
	states := samples(t)
	for line := range strings.Lines(string(text)) {
		parts := strings.Split(strings.TrimSpace(line), "\t")
		data, err := strconv.Unquote(parts[2])
		if err != nil {
			t.Fatal(err)
		}
		key := []topology.Value{topology.String(parts[1])}
		if err := states[parts[0]].Load(key, []byte(data)); err != nil {
			t.Errorf("%s: %v", line, err)
		}
		if err := samples(t)[parts[0]].Load(key, []byte(data[:3])); err == nil {
			t.Errorf("%s was loaded though cut short", line)
		}
	}
	var loaded []string
	for name, s := range states {
		loaded = append(loaded, entriesOf(t, name, s)...)
	}
	slices.Sort(loaded)
	if diff := cmp.Diff(made, loaded); diff != "" {
		t.Errorf("(-made now +loaded):\n%s", diff)
	}
}

func heapInUse() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The memory budget rests on Size. Each key is cut from a far longer line, which must not be kept.
func TestSizeIsNearWhatAStateHolds(t *testing.T) {
	for name, s := range samples(t) {
		before := heapInUse()
		for n := range int64(5000) {
			s.add([]topology.Value{topology.String(fmt.Sprintf("%-2000d", n/2)[:30])}, n)
		}
		if held := heapInUse() - before; s.Size() < held*2/3 || s.Size() > held*3/2 {
			t.Errorf("%s says %d bytes, and holds %d", name, s.Size(), held)
		}
	}
}

func BenchmarkKeys(b *testing.B) {
	for name, key := range map[string]func(n int) []topology.Value{
		"word":    func(n int) []topology.Value { return []topology.Value{topology.String(fmt.Sprint("w", n))} },
		"integer": func(n int) []topology.Value { return []topology.Value{topology.Int(int64(n))} },
		"pair":    func(n int) []topology.Value { return []topology.Value{topology.Int(int64(n)), topology.String("Oslo")} },
		"uuid":    func(n int) []topology.Value { return []topology.Value{topology.String(fmt.Sprintf("%036d", n))} },
	} {
		b.Run(name, func(b *testing.B) {
			var keys [1024][]topology.Value
			for n := range keys {
				keys[n] = key(n)
			}
			index := keyIndex{width: len(keys[0])}
			for n := 0; b.Loop(); n++ {
				index.find(keys[n%len(keys)])
			}
		})
	}
}

// The bytes are as the first release wrote them.
func TestACountLoadsTheFirstReleasesCheckpoint(t *testing.T) {
	for saved, want := range map[string]string{
		`{"format":1,"rows":[["tea",2,false],[7,3,true]]}`:   "[7 3] [tea 2] ",
		`{"format":1,"rows":[["tea",0.5,false],[7,3,true]]}`: "[7 3] [tea 0.5] ",
	} {
		state := &tallies{keys: keyIndex{width: 1}, gathers: true, summing: strings.Contains(saved, ".")}
		if err := state.LoadBlob([]byte(saved)); err != nil {
			t.Fatal(err)
		}
		got := ""
		for state.sortChanged(); len(state.changed) > 0; {
			n, total := state.takeChanged()
			got += fmt.Sprint(append(state.keys.appendKey(nil, n), total), " ")
		}
		if got != want {
			t.Errorf("%s gives %s", saved, got)
		}
	}
}

// One operation is a row and its window's result.
func BenchmarkSlidingWindow(b *testing.B) {
	for _, text := range []string{"sum(v)", "max(v)", "median(v)"} {
		a, err := parseAggregate(topology.Entry{Value: topology.String(text)})
		if err != nil {
			b.Fatal(err)
		}
		for _, length := range []int64{200, 2000, 20_000} {
			b.Run(fmt.Sprint(text, "/", length), func(b *testing.B) {
				w := newWindowState(&windowSettings{length: extent{size: length}, slide: extent{size: 1}, aggregates: []aggregate{a}}, nil)
				r, out := row{arguments: make([]topology.Value, 1)}, &results{cells: w.cells}
				for b.Loop() {
					w.seen++
					r.arguments[0] = topology.Int(w.seen * 7919 % 1009)
					w.windows.add(&r, 0, out)
				}
			})
		}
	}
}

type results struct {
	nowhere
	cells *cells
	row   []topology.Value
}

func (r *results) emit(_ []topology.Value, _, _ int64, cell int32) {
	r.row = r.cells.appendResults(r.row[:0], cell)
}
