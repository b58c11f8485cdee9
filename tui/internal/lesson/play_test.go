package lesson_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/cluster"
	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/tuitest"
	"stormtui/tui/internal/ui"
)

func TestMain(m *testing.M) { tuitest.Main(m) }

// plays are what a learner does for each step: keys, =text to type, >entry to pick
// from a list, label:text to fill a field, @id to select a component, ?text to wait
// for, #answer to give, and %id to answer with what a bolt has executed. Each works
// after the one before, and on a restored step.
var plays = map[string][]string{
	"1-first-topology": {
		"a,>file,path:book.txt,repeat:-1,rate:50,enter", "a,>split,enter", "@split,a,>count,enter", "@count,+", "?fields(word),#b",
		"#6", "s", "3,#node1", "4,@count,e,#a",
	},
	"2-groupings-and-skew": {
		"s", "4,@tally,#b", "1,@tally,enter,grouping:fields,enter", "s,R", "4,@tally,e,?home,#home",
		"@tally,w,>home,?goes to tally[5],#5", "esc,1,@tally,enter,grouping:partial_key,enter,s,R",
	},
	"3-conf-layers": {
		"t,o,#c,esc,esc", "t,o,>workers,>2", "esc,@source,o,>topology.max.spout.pending,>10", "o,>topology.debog,>true", "f", "s",
		"up,up,up,up,up,#topology.tasks",
	},
	"4-submission-flow": {
		"S", "space,space,space,space,space,space", "#c", "s", "[,space,space,space,space", "b,#6,esc", "2,t,#b", "2,G,!,>", "s",
	},
	"5-scheduling-and-failover": {
		"s", "3,w,#node2", "esc,!,>kill a supervisor,>node2", "shift+tab,>,>", "!,>add or resize a supervisor,enter", ">,>,B,>4,?Before,y",
	},
	"6-acking": {
		"s", "4,t,#0", "esc,!,>slow or fail a bolt,>20ms", ">", "4,>,i,?apply it to the draft,u,>",
	},
	"7-exact-or-at-least-once": {"s", "4,%sold", "#b", "1,E", "s,R", "4,#100"},
	"8-event-time": {
		"s", "4,#3", "1,@minute,enter,lag:30s,enter,s,R", "#c", "1,@minute,a,>write,stream:late,path:late.csv,enter", "@write,?hui,#hui",
		"s,R",
	},
}

func play(d *tuitest.Driver, script string) {
	for stroke := range strings.SplitSeq(script, ",") {
		label, text, isField := strings.Cut(stroke, ":")
		switch rest := stroke[1:]; {
		case rest == "":
			d.Press(stroke)
		case stroke[0] == '=':
			d.Type(rest)
		case stroke[0] == '>':
			d.Pick(entry(rest))
		case stroke[0] == '@':
			d.Run(ui.Select(rest))
		case stroke[0] == '?':
			d.Until(rest+" to show", func() bool { return d.Shows(rest) || d.Shows(lang.Text(rest)) })
		case stroke[0] == '#':
			answer(d, rest)
		case stroke[0] == '%':
			d.Until("the input to end", func() bool { return metrics(d).Finished })
			answer(d, fmt.Sprint(metrics(d).Component(rest).Executed))
		case isField:
			d.Fill(label, text)
		default:
			d.Press(stroke)
		}
	}
}

func metrics(d *tuitest.Driver) *cluster.Metrics {
	if running := d.State().Topology(); running != nil && running.Metrics != nil {
		return running.Metrics
	}
	return &cluster.Metrics{}
}

// entry translates a menu's words, but not a name or a value.
func entry(text string) string {
	if strings.Contains(text, " ") {
		return lang.Text(text)
	}
	return text
}

// answer waits until the question may be answered, and closes the explanation.
func answer(d *tuitest.Driver, text string) {
	d.Until("the question to open", func() bool { return d.Press("ctrl+a").Shows("╭ " + lang.Text("Question")) })
	if d.Type(text).Shows("╭ " + lang.Text("Question")) {
		d.Press("enter")
	}
	if d.Shows("╭ " + lang.Text("Right")) {
		d.Press("enter")
	}
}

func begin(d *tuitest.Driver, title string) {
	d.Press("/").Pick("Lessons " + title).See(lang.Text("step 1 of 9")[:5])
}

func builtIn(t *testing.T) (lessons []*course.Lesson) {
	t.Helper()
	for _, listing := range course.List(t.TempDir()) {
		l := listing.Read()
		if l.Findings != nil || len(plays[l.Name]) != len(l.Steps) {
			t.Fatalf("%s has %d steps and %d to play; findings: %v", l.Name, len(l.Steps), len(plays[l.Name]), l.Findings)
		}
		lessons = append(lessons, l)
	}
	return lessons
}

func stepMark(l *course.Lesson, i int) string {
	if i == len(l.Steps) {
		return "✓ " + lang.Text("finished")
	}
	return lang.Textf("step %d of %d", i+1, len(l.Steps))
}

// wantWhole fails unless the frame fits 80x24, and holds all of text.
func wantWhole(t *testing.T, d *tuitest.Driver, text course.Text) {
	t.Helper()
	var lines []string
	d.Look(func(s shell.Status) { lines = s.Lines() })
	bare := strings.NewReplacer("`", "", "*", "", " ", "", "\n", "")
	frame := ansi.Strip(strings.Join(lines, "\n"))
	if len(lines) != 24 || !strings.Contains(bare.Replace(frame), bare.Replace(text.String())) {
		t.Errorf("%q is not whole in %d lines:\n%s", text, len(lines), frame)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}

// inEachLanguage cannot be parallel, since the language is the process's.
func inEachLanguage(t *testing.T, test func(*testing.T)) {
	for _, language := range lang.All() {
		if err := lang.Use(language); err != nil {
			t.Fatal(err)
		}
		t.Run(language, test)
	}
	if err := lang.Use(lang.English); err != nil {
		t.Fatal(err)
	}
}

func TestEveryLessonPlaysThroughAsItSays(t *testing.T) {
	inEachLanguage(t, func(t *testing.T) {
		for _, l := range builtIn(t) {
			t.Run(l.Name, func(t *testing.T) {
				t.Parallel()
				d := tuitest.Start(t, tuitest.Config{})
				begin(d, l.Title.String())
				for i, script := range plays[l.Name] {
					wantWhole(t, d.See(stepMark(l, i)), l.Steps[i].Say)
					t.Log("\n" + d.Screen())
					play(d, script)
				}
				wantWhole(t, d.See(stepMark(l, len(l.Steps))), l.End)
				d.Press("0").Press("/").Type("Lessons " + l.Title.String()).See("✓ " + l.Title.String())
			})
		}
	})
}

// strays are what a learner may press by mistake, some with the confirmation that follows.
var strays = strings.Fields(`s S s,R space > X,y d,y d u + - f x,enter r,=z,enter D,enter a,enter,enter A 0 1 2 3 4 5
	tab z / left right up down enter esc t o e w i b y v [ E ! !,enter,enter !,down,enter,enter B C,>virtual ctrl+a ctrl+a,=9,enter`)

// TestAStrayLearnerReachesEveryEnd plays the lessons in a row. Before each step it
// presses stray keys, and then does only what the banner offers: it restores the step.
func TestAStrayLearnerReachesEveryEnd(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			d := tuitest.Start(t, tuitest.Config{})
			lessons := builtIn(t)
			begin(d, lessons[0].Title.String())
			for n, l := range lessons {
				for i := 0; i < len(l.Steps); i = stepShown(d, l) {
					for range 4 {
						stray := strays[random.IntN(len(strays))]
						t.Logf("%s, step %d: %s", l.Name, i+1, stray)
						play(d, stray)
					}
					if i = restore(d, l); i < len(l.Steps) {
						play(d, plays[l.Name][i])
						d.Gone(stepMark(l, i))
					}
				}
				d.See(stepMark(l, len(l.Steps)))
				if n+1 < len(lessons) {
					play(d, "esc,ctrl+e,>next lesson")
					discardIfAsked(d).See(stepMark(lessons[n+1], 0))
				}
			}
		})
	}
}

// stepShown returns the index of the step under way, or the number of steps at the end.
func stepShown(d *tuitest.Driver, l *course.Lesson) int {
	screen := d.Screen()
	for i := range l.Steps {
		if strings.Contains(screen, stepMark(l, i)) {
			return i
		}
	}
	return len(l.Steps)
}

// restore returns the step that it restored. Stray keys may have done one, even while the menu was open.
func restore(d *tuitest.Driver, l *course.Lesson) int {
	for {
		i := stepShown(d.Press("esc"), l)
		if i == len(l.Steps) {
			return i
		}
		play(d, "ctrl+e,>restore this step")
		if discardIfAsked(d).Shows("The step is restored") {
			return stepShown(d, l)
		}
	}
}

func discardIfAsked(d *tuitest.Driver) *tuitest.Driver {
	if d.Shows("Unsaved changes") {
		d.Press("d")
	}
	return d
}

var seeds = flag.Int("seeds", 1, "how many stray learners play the lessons")
