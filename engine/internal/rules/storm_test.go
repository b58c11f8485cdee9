package rules

import (
	_ "embed"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stormtui/engine/component"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

//go:embed testdata/Validators.java
var validators string

// drawValue makes values out of the words that Storm's validators look for.
func drawValue(r *rand.Rand, depth int) topology.Value {
	scalars := []topology.Value{
		{}, topology.Bool(true), topology.Int(-1), topology.Int(0), topology.Int(2), topology.Int(1 << 40),
		topology.Float(0.5), topology.String("2"), topology.String("a.B"), topology.String("a.B"), topology.String("S1"),
	}
	words := []string{"class", "class", "parallelism.hint", "arguments", "filter", "maxNodeCoLocationCnt", "incompatibleComponents"}
	var items []topology.Value
	var entries topology.Map
	switch kind := r.IntN(depth + 1); {
	case kind == 0:
		return scalars[r.IntN(len(scalars))]
	case r.IntN(2) == 0:
		for range r.IntN(3) {
			items = append(items, drawValue(r, depth-1))
		}
		return topology.List(items...)
	}
	for range r.IntN(3) {
		entries = entries.With(words[r.IntN(len(words))], drawValue(r, depth-1))
	}
	return topology.Object(entries)
}

func TestConfIsVettedAsByStormsValidators(t *testing.T) {
	storm, err := peertest.StormClasspath()
	peertest.Check(t, err)
	classes, err := peertest.CompileJava(storm, map[string]string{"Validators.java": validators})
	peertest.Check(t, err)
	lines := strings.Fields(`null true -1 0 2 1099511627776 0.5 "2" "S1" [] ["a"] [2] [null] {} {"a":2} {"a":"b"} {"a":{}}`)
	args := []string{strconv.Itoa(len(lines))} // only structured keys get the rest, as each refusal costs Java dearly
	for _, key := range stormSet().keys {
		if key.shape != nil {
			args = append(args, key.Name)
		}
	}
	lines = append(lines,
		`[{"class":"a.B","parallelism.hint":2}]`, `[{"class":"a.B","parallelism.hint":"2"}]`, `[{"class":"a.B","filter":{"class":1}}]`,
		`[{"class":"a.B","arguments":{}}]`, `{"a":{"maxNodeCoLocationCnt":2,"incompatibleComponents":["b"]}}`,
	)
	for r := rand.New(rand.NewPCG(18, 1)); len(lines) < 400; {
		if text := string(drawValue(r, 3).AppendJSON(nil)); !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	java := exec.Command("java", slices.Concat(peertest.QuickJVM, []string{"-cp", peertest.JoinPath(storm, classes), "Validators"}, args)...)
	java.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	out, err := java.Output()
	peertest.Check(t, err)
	set, compared := stormSet(), 0
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		if len(words) != 3 || words[0] != "key" {
			continue
		}
		key := set.Key(words[1])
		if key == nil {
			if strings.HasPrefix(words[1], "topology.") {
				t.Errorf("%s is not known", words[1])
			}
			continue
		}
		compared++
		for i, text := range lines[:len(words[2])] {
			var holder topology.Map
			peertest.Check(t, holder.UnmarshalJSON([]byte(`{"v":`+text+`}`)))
			ours, theirs := set.Vet(key, holder.Get("v")) == nil, words[2][i] == 'y'
			// Nimbus fails on null workers after validating, and a null payload is replaced before.
			excepted := text == "null" && (key.Name == Workers || key.Name == AuthPayload)
			if ours != theirs && !excepted && (ours || !stricter(key, words[2], text)) {
				t.Errorf("%s = %s: we accept it: %v; Storm does: %v", key.Name, text, ours, theirs)
				break
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d keys were compared", compared)
	}
}

// stricter reports whether we may refuse a value that Storm's validator lets
// pass and its daemons then fail on: a null inside a list or map, a fraction or a
// huge number that is read as an int, and a wrong type for a key with no validator.
func stricter(key *Key, verdicts, text string) bool {
	return strings.Contains(text, "null") && text != "null" || !strings.Contains(verdicts, "n") ||
		key.Type == component.Integer && (text == "0.5" || text == "1099511627776")
}
