package tui_test

import (
	"strings"
	"testing"

	"stormtui/tui/internal/tuitest"
)

func TestAPathIsCompletedFromTheFilesThatExist(t *testing.T) {
	d := open(t, pipeline).WriteFile("data/orders.csv", "id,price\n1,2\n").WriteFile("data/people.csv", "name,age\nAda,36\n")
	d.Press("a").Pick("spout file").See("needs the setting path", "(default)").Gone("with: {")
	d.Fill("path", "da").Press("right").See("data/orders.csv data/people.csv")
	d.Press("right", "right", "enter").See("name, age")
	holds(t, d.Draft(), "path: data/people.csv")
}

func TestConnectOffersLoopsLast(t *testing.T) {
	d := open(t, pipeline).Press("l", "c").See("split → split, closes a loop", "split → sink, connected already")
	d.Press("esc", "l", "c").See("from lines").Gone("to split") // sink emits nothing
	holds(t, d.Press("enter", "enter").Draft(), "fields: [word]}\n      - {from: lines}\n")
}

func TestBothRuleSetsShowTheirDifferencesFirst(t *testing.T) {
	text := strings.Replace(pipeline, "{from: lines}", "{from: lines, grouping: fields, fields: [lien]}", 1)
	text = strings.Replace(text, "grouping: fields, fields: [word]", "grouping: local_first", 1)
	screen := open(t, text).Press("b").See("no objection", "groups on").Screen()
	if strings.Index(screen, "no objection") > strings.Index(screen, "groups on") {
		t.Errorf("what both say comes first:\n%s", screen)
	}
}

func TestNothingIsSavedBeforeATopologyIsOpened(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{})
	for _, key := range []string{"ctrl+s", "ctrl+w"} {
		d.Press(key).See("no topology is open", "Where to begin").Press("down").Gone("no topology is open")
	}
	d.Press("1", "ctrl+s").See("Save as")
}

func TestTheScreenLeadsToAWholeJoin(t *testing.T) {
	d := open(t, pipeline).Press("l", "a").Pick("bolt join").See("needs two inputs", "connects an input")
	d.Press("enter", "c").Pick("from lines").Press("enter").Gone("needs two inputs")
	holds(t, d.Draft(), "- {from: split}\n      - {from: lines}\n")
}

func TestAFormOpensAtTheMistake(t *testing.T) {
	d := open(t, strings.Replace(pipeline, "field: line", "field: lien", 1))
	same(t, d.Press("l", "enter").Pick("line").Draft(), pipeline)
}

func TestAGroupingThatIsNotWrittenShowsAsWhatItBecomes(t *testing.T) {
	d := open(t, pipeline).Resize(160, 40).Press("l", "a").Pick("bolt count").Fill("by", "word").Press("enter").See("input split fields(word)")
	holds(t, d.Draft(), "by: [word]", "{from: split}\n")
	holds(t, d.Press("enter").Fill("grouping", "shuffle").Press("enter").Draft(), "{from: split, grouping: shuffle}")
}
