package lesson_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stormtui/tui"
	"stormtui/tui/internal/lesson"
	"stormtui/tui/internal/tuitest"
)

func TestMain(m *testing.M) { tuitest.Main(m) }

// plays are what a learner types for each step: keys, =text to type, label:text
// to fill a field, and ?text to wait for.
var plays = map[string][]string{
	"First topology": {
		"a,=file,enter,path:book.txt,repeat:-1,rate:50,enter",
		"a,=split,enter,enter", "a,=count,enter,enter", "+", "f", "s", "3", "4", "e",
	},
	"Groupings and skew": {
		"s,4", "down", "1,right,enter,grouping:fields,enter", "s,R,4", "e", "w,=home,enter",
		"esc,1,enter,grouping:partial_key,enter,s,R,4",
	},
	"Conf layers": {
		"t,o", "=workers,enter,=2,enter", "esc,o,=topology.max.spout.pending,enter,=10,enter",
		"o,=topology.debog,enter,=true,enter", "f", "s" + strings.Repeat(",up", 10), "down,down,down,down,down",
	},
	"The submission flow": {
		"S", "space,space,space,space,space,space", "s", "[,space,space,space,space", "b,b", "esc,t", "esc,down,down,!,>", "s",
	},
	"Scheduling and failover": {
		"s,3", "w,left,left,left,left,left", "esc,!,=kill a supervisor,enter,=node1,enter", "shift+tab,>,>", "!,=add or,enter,enter", "B,=4,enter,?Before,y",
	},
	"Acking and a replay storm": {
		"s,4,t", "esc,!,=slow or,enter,=20ms,enter", ">", "t", "esc,i,t", "a", "s,R,4,!,=slow or,enter,=20ms,enter",
	},
}

func play(d *tuitest.Driver, script string) {
	for stroke := range strings.SplitSeq(script, ",") {
		label, text, isField := strings.Cut(stroke, ":")
		switch {
		case stroke[0] == '=':
			d.Type(stroke[1:])
		case stroke[0] == '?':
			d.See(stroke[1:])
		case isField:
			d.Fill(label, text)
		default:
			d.Press(stroke)
		}
	}
}

func begin(d *tuitest.Driver, title string) {
	d.Press("/").Type("Lessons " + title).Press("enter")
}

func TestEveryLessonPlaysThroughByKeys(t *testing.T) {
	lessons := lesson.Load(t.TempDir())
	if len(lessons) != len(plays) {
		t.Fatalf("%d lessons, and %d plays", len(lessons), len(plays))
	}
	for _, l := range lessons {
		t.Run(l.Name, func(t *testing.T) {
			t.Parallel()
			script := plays[l.Title]
			if l.Err != nil || len(script) != len(l.Steps) {
				t.Fatalf("%d steps and %d to play; error: %v", len(l.Steps), len(script), l.Err)
			}
			d := tuitest.Start(t, tuitest.Config{})
			begin(d, l.Title)
			for i, keys := range script {
				// The lesson waits here, with all its words in view, until the keys are pressed.
				words := strings.Fields(strings.NewReplacer("`", "", "*", "").Replace(l.Steps[i].Say))
				d.See(fmt.Sprintf("step %d of %d", i+1, len(script)), strings.Join(words, " "))
				t.Log("\n" + d.Screen())
				play(d, keys)
			}
			d.See("✓ done")
			t.Log("\n" + d.Screen())
		})
	}
}

// TestSlipsLeadBack goes astray, and then does only what the banner says.
func TestSlipsLeadBack(t *testing.T) {
	for name, c := range map[string]struct{ lesson, script string }{
		"stepping too far": {"The submission flow", "S,>,?It went all the way,3,X,y,?No submission is held,S,space,space,space,space,space,space,?step 3 of 8"},
		"cancelling":       {"The submission flow", "S,X,?No submission is held,S,?Paused before build,space,space,space,space,space,space,?step 3 of 8"},
		"wandering off":    {"First topology", "4,?done on the Build screen,1,a,=file,enter,path:book.txt,enter,?step 2 of 9"},
		"another cluster":  {"Conf layers", "C,=virtual,enter,?cluster of its own,C,=lesson,enter,t,o,?step 2 of 7,esc,?conf again,t,o,=workers,enter,=2,enter,?step 3 of 7"},
		"the wrong conf":   {"Conf layers", "t,o,=workers,enter,=2,enter,o,=topology.max.spout.pending,enter,=10,enter,?That went into the topology"},
		"killing it":       {"Scheduling and failover", "s,3,?step 2 of 6,X,y,?is not running,s,?done on the Cluster screen"},
		"too gentle":       {"Acking and a replay storm", "s,4,t,?step 2 of 7,esc,!,=slow or,enter,=1ms,enter,?not slow enough,!,=slow or,enter,=20ms,enter,space,?clock is paused,space,>,?step 4 of 7"},
		"a book that ends": {"First topology", "a,=file,enter,path:book.txt,enter,a,=split,enter,enter,a,=count,enter,enter,+,f,s,?step 7 of 9,3,?its input has ended,4,e,?The book has ended,R,?✓ done"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := tuitest.Start(t, tuitest.Config{})
			begin(d, c.lesson)
			play(d.See("step 1 of"), c.script)
		})
	}
}

const own = `title: Our own
topology: "name: ours"
steps:
  - {say: Go to the store., until: screen == "Store"}
  - {say: Never., until: "false"}
end: Well done.
`

func startWith(t *testing.T, files map[string]string) *tuitest.Driver {
	t.Helper()
	config := t.TempDir()
	if err := os.Mkdir(filepath.Join(config, "lessons"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(config, "lessons", name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return tuitest.Start(t, tuitest.Config{Options: tui.Options{ConfigDir: config}})
}

func TestAnInstructorsLessonCanBeSkippedThroughAndLeft(t *testing.T) {
	t.Parallel()
	d := startWith(t, map[string]string{"own.yaml": own})
	begin(d, "Our own")
	d.See("Go to the store.").Press("3").See("step 1 of 2").Press("5").See("Never.")
	d.Press("ctrl+e").Pick("skip").See("Well done.")
	d.Press("ctrl+e").Pick("leave").Gone("Well done.").See("local")
}

func TestABrokenLessonSaysWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, entry, want string }{
		"newer":     {"version: 9\n" + own, "newer", "format version 9 is newer"},
		"misspelt":  {own + "stpes: []\n", "misspelt", "stpes"},
		"condition": {strings.Replace(own, "screen ==", "scren ==", 1), "Our own", "step 1: until: unknown name scren"},
		"screen":    {strings.Replace(own, "Never.,", "Never., screen: Stor,", 1), "Our own", `step 2: screen: "Stor" is none of`},
		"slip":      {own + "slips: [{when: stpe == 1}]\n", "Our own", "slip 1: when: unknown name stpe"},
		"escape":    {own + "files: {../x: y}\n", "Our own", "outside the lesson's folder"},
	} {
		d := startWith(t, map[string]string{name + ".yaml": c.text})
		begin(d, c.entry)
		d.See(c.want)
	}
}
