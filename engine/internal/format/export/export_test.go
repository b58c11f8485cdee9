package export

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/topology"
)

const sample = `name: t
conf: {ratio: .inf}
spouts: [{id: lines, kind: java, with: {class: a.b.Lines}}]
bolts:
  - id: word_count
    parallelism: 2
    inputs: [{from: lines, grouping: fields, fields: [a, b]}, {from: __system, stream: __tick, grouping: all}]
`

func parse(text string) *topology.Topology { return topofile.Parse("t", []byte(text)).Topology() }

func TestJSONIsOneLineThatReadsBack(t *testing.T) {
	want := parse(sample)
	text, lost := JSON(want)
	want.Conf = want.Conf.With("ratio", topology.Value{})
	if diff := cmp.Diff(want, parse(string(text))); diff != "" || bytes.Count(text, []byte("\n")) != 1 {
		t.Errorf("%s\n%s", text, diff)
	}
	if len(lost) != 1 || !strings.Contains(lost[0], "ratio") {
		t.Errorf("lost %q", lost)
	}
}

func TestDiagrams(t *testing.T) {
	dot, lost := DOT(parse(sample))
	mermaid, _ := Mermaid(parse(sample))
	const want = `digraph "t" {
  rankdir=LR;
  node [shape=box];
  n0 [label="lines\nLines ×1", style=rounded];
  n1 [label="word_count\nmodel ×2"];
  n2 [label="__system", style=dashed];
  n0 -> n1 [label="fields(a, b)"];
  n2 -> n1 [label="__tick: all"];
}
flowchart LR
  n0(["lines<br>Lines ×1"])
  n1["word_count<br>model ×2"]
  n2{{"#95;#95;system"}}
  n0 -->|"fields(a, b)"| n1
  n2 -->|"#95;#95;tick#58; all"| n1
a diagram shows only the graph, without conf, the components' settings`
	if diff := cmp.Diff(want, string(dot)+string(mermaid)+strings.Join(lost, "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestIDsCannotBreakOut(t *testing.T) {
	const id = "a\\\"]; x -> y [\n`<b>|%%{init}\x1b[2J\u202e\\"
	hostile := &topology.Topology{Name: id, Bolts: []topology.Component{
		{ID: id, Kind: id, Inputs: []topology.Input{{From: id, Stream: id, Grouping: topology.Fields, Fields: []string{id}}}},
	}}
	dot, _ := DOT(hostile)
	mermaid, _ := Mermaid(hostile)
	// With every well-formed label taken out, only the skeleton may remain.
	got := regexp.MustCompile(`"([^"\\\pC]|\\["\\n])*"`).ReplaceAllString(string(dot), "L") +
		regexp.MustCompile("\"([^\"`<|%\\]\\pC]|<br>)*\"").ReplaceAllString(string(mermaid), "L")
	const want = "digraph L {\n  rankdir=LR;\n  node [shape=box];\n  n0 [label=L];\n  n0 -> n0 [label=L];\n}\nflowchart LR\n  n0[L]\n  n0 -->|L| n0\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
