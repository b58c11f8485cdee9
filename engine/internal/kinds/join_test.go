package kinds_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/component"
)

// Rows beyond the lag are among them: each is either late, or has all its partners that are not.
func TestEventTimeJoinsMatchNestedLoops(t *testing.T) {
	type row struct{ key, at, id int }
	for seed := range 16 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		how, length := []string{"inner", "left", "right", "outer"}[seed%4], 1+random.IntN(9)
		var sides [2][]row
		files := map[string]string{}
		for side, name := range []string{"l.csv", "r.csv"} {
			files[name] = "k,t,id\n"
			for i := range 60 {
				r := row{random.IntN(4), 100 + 2*i - random.IntN(16), 100*side + i}
				sides[side] = append(sides[side], r)
				files[name] += fmt.Sprintf("%d,%d,%d\n", r.key, r.at, r.id)
			}
		}
		r := trial{files: files, yaml: fmt.Sprintf(`spouts: [{id: l, kind: file, with: {path: l.csv, rate: 9}}, {id: r, kind: file, with: {path: r.csv, rate: 4}}]
bolts:
  - id: it
    kind: join
    parallelism: %d
    with: {on: k, time: t, length: %dms, lag: 3ms, type: %s}
    outputs: {default: [id, r_id], late: [id]}
    inputs: [l, r]`, 1+seed%3, length, how) + printer}.alsoPrinting(component.Late).run(t)
		var want []string
		for side := range sides {
			sides[side] = slices.DeleteFunc(sides[side], func(e row) bool {
				late := slices.Contains(strings.Split(r.stdout, "\n"), fmt.Sprint(e.id))
				if late {
					want = append(want, fmt.Sprint(e.id))
				}
				return late
			})
		}
		if len(want) == 0 || len(want) > 80 {
			t.Errorf("seed %d: %d of 120 rows are late", seed, len(want))
		}
		matched := map[int]bool{}
		for _, a := range sides[0] {
			for _, b := range sides[1] {
				if a.key == b.key && max(a.at-b.at, b.at-a.at) <= length {
					want = append(want, fmt.Sprint(a.id, b.id))
					matched[a.id], matched[b.id] = true, true
				}
			}
		}
		for side, format := range []string{"%d ", " %d"} {
			for _, e := range sides[side] {
				if !matched[e.id] && (how == "outer" || how == []string{"left", "right"}[side]) {
					want = append(want, fmt.Sprintf(format, e.id))
				}
			}
		}
		r.printed(t, want...)
	}
}

func TestAJoinByCountKeepsEachSidesLastTuples(t *testing.T) {
	x := joinOf("id\n1\n2\n3\n", `{"id":9}`+"\n"+`{"id":1}`+"\n"+`{"id":3}`, "on: id, length: 2")
	x.yaml = strings.Replace(x.yaml, "r.jsonl", "r.jsonl, rate: 1", 1)
	x.run(t).printed(t, "3")
}

func joinOf(left, right, settings string) trial {
	return trial{files: map[string]string{"l.csv": left, "r.jsonl": right}, yaml: `conf: {topology.max.spout.pending: 2}
spouts: [{id: l, kind: file, with: {path: l.csv}}, {id: r, kind: file, with: {path: r.jsonl}}]
bolts:
  - {id: it, kind: join, with: {` + settings + `}, inputs: [{from: l}, {from: r}]}` + printer}
}

func TestJoin(t *testing.T) {
	const left, right = "id,v\n1,a\n1,b\n2,c\n,d\n", `{"id":"1","v":"x"}` + "\n" + `{"id":3,"v":"y"}` + "\n" + `{"v":"z"}`
	joinOf(left, right, "on: id").run(t).printed(t, "1 a x", "1 b x")
	joinOf(left, right, "on: id, type: left, window: 100").run(t).printed(t, "1 a x", "1 b x", "2 c ", " d ")
	joinOf(left, right, "on: [id], type: outer").run(t).printed(t, "1 a x", "1 b x", "2 c ", " d ", "3  y", "  z")
	for _, on := range []string{"{l: id, r: ref}", "{left: [id], right: [ref]}", "id = ref"} {
		joinOf(left, `{"ref":2}`, "on: "+on).run(t).printed(t, "2 c 2")
	}
}

func TestJoinKeepsToItsWindow(t *testing.T) {
	joinOf("id,t\n1,1000\n2,2000\n", `{"id":1,"t":1500}`+"\n"+`{"id":2,"t":9000}`, "on: id, time: t, length: 1s").run(t).printed(t, "1 1000 1500")
	x := joinOf("id\n1\n2\n3\n", `{"id":1}`+"\n"+`{"id":2}`+"\n"+`{"id":3}`, "on: id, length: 1500ms")
	x.yaml = strings.Replace(x.yaml, "r.jsonl", "r.jsonl, rate: 1", 1)
	x.run(t).printed(t, "1", "2")
}
