package tui_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/tui"
	"stormtui/tui/internal/tuitest"
)

func TestMain(m *testing.M) { tuitest.Main(m) }

const pipeline = `# Kept as it is written.
name: demo

spouts:
  - id: lines   # the source
    outputs: {default: [line]}

bolts:
  - id: split
    kind: split
    parallelism: 2
    with: {field: line}
    inputs:
      - {from: lines}

  - id: sink
    inputs:
      - {from: split, grouping: fields, fields: [word]}
`

// open starts the workbench on demo.yaml.
func open(t *testing.T, text string) *tuitest.Driver {
	t.Helper()
	t.Parallel()
	return tuitest.Start(t, tuitest.Config{Options: tui.Options{File: "demo.yaml"}, Files: map[string]string{"demo.yaml": text}})
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func TestWordCountByKeysAlone(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{Files: map[string]string{"book.txt": "to be or not to be\n"}})
	d.See("New topology").Press("enter").Pick("wordcount").See("Press a to add")

	d.Press("a").Pick("file").Type("lines").Fill("path", "bok.txt").See("bok.txt", "✗")
	d.Press("ctrl+u").Type("book.txt").Gone("✗").Press("enter")
	d.Press("a").Pick("split").Fill("parallelism", "4").Fill("field", "line").Press("enter").See("split ×4")

	d.Press("a").Pick("count").Fill("parallelism", "2").Fill("grouping", "fields").Fill("key fields", "wrd")
	d.See(`"wrd"`, "ctrl+f").Fill("by", "word").Press("enter")
	d.See("count ✗", "fields(wrd)", "unknown-field", "1 error")
	d.Press("f").See("fields(word)").Gone("✗")

	d.See("wordcount.yaml *").Press("ctrl+s", "enter").See("Saved wordcount.yaml").Gone("wordcount.yaml *")
	same(t, d.ReadFile("wordcount.yaml"), `name: wordcount
spouts:
  - id: lines
    kind: file
    with: {path: book.txt}
bolts:
  - id: split
    kind: split
    parallelism: 4
    with: {field: line}
    inputs:
      - {from: lines}
  - id: count
    kind: count
    parallelism: 2
    with: {by: [word]}
    inputs:
      - {from: split, grouping: fields, fields: [word]}
`)

	d.Press("s").See("make-tasks").Press("3").See("wordcount", "active")
	d.Press("1").See("ready to submit", "9 tasks", "●").Press("+").See("≠ running", "2 Submit 3 Cluster 4 Run 5 Store").Press("u").Gone("≠")
	d.Press("3").Resize(120, 50)
	for i, component := range []string{"__acker", "__topology_master", "count", "count", "split", "split", "split", "split", "lines"} {
		d.See(fmt.Sprint(i+1, " ", component))
	}
	d.Press("q")
	if notices, err := d.Ended(); notices != "" || err != nil {
		t.Errorf("ended with %q, %v", notices, err)
	}
}

func TestEditsChangeOnlyWhatTheyMust(t *testing.T) {
	for name, c := range map[string]struct {
		do      func(*tuitest.Driver)
		changes []string
	}{
		"parallelism": {func(d *tuitest.Driver) { d.Press("l", "+", "+", "-") }, []string{"parallelism: 2", "parallelism: 3"}},
		"rename":      {func(d *tuitest.Driver) { d.Press("r").Pick("text") }, []string{"id: lines", "id: text", "from: lines", "from: text"}},
		"rename in the form": {
			func(d *tuitest.Driver) { d.Press("l", "enter").Pick("words") }, []string{"id: split", "id: words", "from: split", "from: words"},
		},
		"grouping": {
			func(d *tuitest.Driver) { d.Press("G", "enter").Fill("grouping", "all").Press("enter") },
			[]string{"grouping: fields, fields: [word]", "grouping: all"},
		},
		"fix in a form": {
			func(d *tuitest.Driver) {
				d.Press("G", "enter").Fill("key fields", "wrod").See("✗").Press("ctrl+f").Gone("✗").Press("enter")
			}, nil,
		},
		"connect": {
			func(d *tuitest.Driver) { d.Press("c").Pick("to sink").Pick("global") },
			[]string{"[word]}\n", "[word]}\n      - {from: lines, grouping: global}\n"},
		},
		"stream renamed": {
			func(d *tuitest.Driver) { d.Press("tab", "/").Pick("output line").Press("enter").Pick("text") },
			[]string{"{default: [line]}", "{text: [line]}", "{from: lines}", "{from: lines, stream: text}"},
		},
		"topology name": {func(d *tuitest.Driver) { d.Press("t", "enter").Pick("other") }, []string{"name: demo", "name: other"}},
		"cancelled":     {func(d *tuitest.Driver) { d.Press("enter").Type("x").Fill("parallelism", "9").Press("esc").Gone("*") }, nil},
		"untouched":     {func(d *tuitest.Driver) { d.Press("l", "enter", "down", "down", "enter").Gone("*") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			d := open(t, pipeline)
			c.do(d)
			same(t, d.Draft(), strings.NewReplacer(c.changes...).Replace(pipeline))
		})
	}
}

func TestDeleteTakesSubscriptionsAndUndoRestoresTheText(t *testing.T) {
	d := open(t, pipeline).Press("l", "d").See("Deleted split")
	deleted := d.Draft()
	if strings.Contains(deleted, "split") {
		t.Fatalf("split is still in:\n%s", deleted)
	}
	same(t, d.Press("u").See("Undid: delete split").Gone("*").Draft(), pipeline)
	same(t, d.Press("U").Draft(), deleted)
	d.Press("U").See("nothing has been undone")
}

func TestDuplicateAndDisconnect(t *testing.T) {
	d := open(t, pipeline).Press("l", "D").See("split2 · bolt", "lines shuffle")
	d.Press("x").Pick("lines").See("bolt-unreachable")
	d.Press("i").See("Ignoring").See("ready to submit")
	holds(t, d.Draft(), "ignore: [bolt-unreachable]")
}

func TestAFormRefusesWhatItCannotWrite(t *testing.T) {
	d := open(t, pipeline).Press("enter").Pick("sink").See("another component is called sink")
	d.Press("ctrl+u", "enter").See("it cannot be empty").Type("lines")
	d.Fill("parallelism", "many").Press("enter").See("type a whole number")
	d.Press("ctrl+u").Type("0").See("✗").Press("enter").See("parallelism-invalid")
}

func TestTheCountsFollowEveryKeyInAForm(t *testing.T) {
	d := open(t, pipeline).See("6 tasks").Press("l", "enter").Fill("parallelism", "1").See("5 tasks")
	d.Type("0").See("14 tasks").Press("esc").See("6 tasks")
}

func TestHooksStateSpoutsAndState(t *testing.T) {
	d := open(t, pipeline).Press("a").Pick("log").Press("enter").See("hook log")
	d.Press("a").Pick("state spout").Pick("generate").Press("enter").See("generate · state spout")
	d.Press("/").Pick("sink").Press("enter").Fill("stateful", "t").Press("enter").See("stateful true")
	holds(t, d.Draft(), "hooks:", "state_spouts:", "stateful: true")
}

func TestConfShowsWhatWonAndWhatItHides(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{
		Options: tui.Options{File: "demo.yaml"},
		Files:   map[string]string{"demo.yaml": pipeline + "conf_files: [prod.yaml]\n", "prod.yaml": "topology.workers: 3\n"},
	})
	d.Press("t").See("topology.workers 3 prod.yaml", "3 workers")
	d.Press("o").Pick("topology.workers").See("integer").Type("2").See("In effect: 2 (here), hiding 3 (prod.yaml)", "2 workers").Press("enter")
	d.Press("esc", "o").Pick("my.key").Pick("[1, 2]").Press("tab").See("my.key [1, 2] here", "topology.workers 2 topology")
	d.Press("/").Pick("my.key").Press("d").See("Deleted my.key")

	d.Press("t", "o").Pick("topology.workers").Press("backspace", "enter").See("3 workers")
	d.WriteFile("prod.yaml", "topology.workers: 4 # changed outside\n").See("4 workers")
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	d := open(t, pipeline+"conf:\n  db.password: hunter2\n  db.url: pg://me:hunter2@db/x\n  api.secret: |\n    hunter2\n  db: {token: hunter2}\n").Resize(160, 60)
	for _, keys := range [][]string{{"t"}, {"o"}, {"enter"}, {"end", "3"}, {"esc", "o", "down", "enter"}, {"esc", "y", "G"}, {"z"}} {
		d.Press(keys...).See("********")
		if d.Shows("hunter2") {
			t.Fatalf("after %v:\n%s", keys, d.Screen())
		}
	}
}

func TestABrokenFileOpensAtItsFault(t *testing.T) {
	d := open(t, "name: demo\nspouts:\n\t- id: a\n").See("demo.yaml, line 3, column 1", "tab", "^")
	d.Press("a").See("the file cannot be read")
	d.WriteFile("demo.yaml", "name: demo\nspouts:\n  - id: a\n    with: {path: x\nbolts: []\n").See("line 4, column 11", "4 with: {path: x")
	d.WriteFile("demo.yaml", strings.Replace(pipeline, "parallelism", "paralelism", 1)).See("unknown-key", "parallelism")
	same(t, d.Press("f").Draft(), pipeline)
}

func TestEnterOnAProblemOpensItsField(t *testing.T) {
	text := strings.Replace(pipeline, "[word]", "[nothing]", 1) + "conf: {topology.workers: 0}\nhooks: [{kind: log, with: {oops: 1}}]\n"
	d := open(t, text).Press("n", "/").Pick("unknown-field").Press("enter").See("Edit sink", "▸ key fields")
	d.Press("ctrl+u", "right", "enter").See("fields(word)")
	d.Press("esc", "esc").ClickOn("✗ topology.workers").ClickOn("✗ topology.workers").See("topology.workers in the topology").Pick("1")
	d.Press("enter").See("▸ hook").Press("enter").Fill("oops", "").Press("backspace", "enter").See("ready to submit")
}

func TestStreamsAndMapsAreTypedWithoutBrackets(t *testing.T) {
	d := open(t, pipeline).Press("w").Type("errors").Fill("fields", "code, text").Fill("direct", " ").Press("enter").See("errors: code, text (direct)")
	d.Press("a").Pick("map").Fill("stream", "err").See("grouping direct").Fill("fields", "loud: upper(text)").Gone("✗").Press("enter")
	d.See("output loud").Press("tab", "/").Pick("input lines").Press("enter").See("Input of map", "‹ direct ›")
}

func TestBothRuleSetsSideBySide(t *testing.T) {
	d := open(t, strings.Replace(pipeline, "{from: lines}", "{from: lines, grouping: local_first}", 1))
	d.Press("b").See("jstorm (in use) │ storm", "✓ accepted", "✗ refused", "no objection", "grouping-unsupported")
}

func TestFindingTheWayInALargeGraph(t *testing.T) {
	d := open(t, large(200)).See("more").Press("/").Pick("b150").See("┃b150", "b150 · bolt")
	d.Press("F").See("around b150").Gone("b151").Press("esc").Gone("around")
	d.Press("H", "H", "H", "H").Gone("┃b150")
	d.Resize(50, 24).See("Components", "▸ b150").Press("/").Type("b19").See("b19 · bolt", "1 of 11")
}

func TestFluxValuesWithAnOriginAreNotOverwrittenUnasked(t *testing.T) {
	const flux = `name: "${name}"
spouts:
  - id: words
    className: com.example.Words
    parallelism: 1
bolts:
  - id: count
    className: com.example.Count
    parallelism: 2   # tuned
streams:
  - from: words
    to: count
    grouping: {type: SHUFFLE}
`
	d := open(t, flux).See("storm rules").Press("l", "+", "ctrl+s").See("Saved")
	saved := strings.Replace(flux, "parallelism: 2", "parallelism: 3", 1)
	same(t, d.ReadFile("demo.yaml"), saved)

	d.Press("t").See("from ${name}").Press("enter").Pick("mine").See("Overwrite?").Press("n")
	same(t, d.Draft(), saved)
	holds(t, d.Press("enter").Pick("mine").Press("y").Draft(), "mine")

	d.Press("esc", "a").See("bolt java").Gone("window").Pick("java").Type("extra").Fill("class", "com.example.Extra").Press("enter").See("extra · bolt")
	holds(t, d.Draft(), "className: com.example.Extra", "to: extra", "# tuned")
	same(t, d.Press("d", "u", "u", "u").Draft(), saved)
}
