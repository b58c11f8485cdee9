package lesson_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/tui"
	"stormtui/tui/internal/tuitest"
)

const (
	book  = "a,>file,path:book.txt,enter,"
	storm = "s,4,#0,!,>slow or,>20ms,>,?step 5 of 5,"
)

// TestHintsLeadBack goes astray, and then does only what the banner says.
func TestHintsLeadBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ lesson, script string }{
		"count on the spout": {"First topology", book + "a,>split,enter,@file,a,>count,enter,?count does not read split,?step 3 of 9,u,@split,a,>count,enter,?step 4 of 9"},
		"wandering off":      {"First topology", "4,?done on the Build screen,1," + book + "?step 2 of 9"},
		"s for S":            {"The submission flow", "s,?went all the way,?step 1 of 9,ctrl+e,enter,S,?step 2 of 9"},
		"cancelling":         {"The submission flow", "S,X,?No submission is paused,S,space,space,space,space,space,space,?step 3 of 9"},
		"another cluster":    {"Conf layers", "C,>virtual,?cluster of its own,C,>lesson,#c,?step 2 of 7"},
		"the wrong conf":     {"Conf layers", "#c,t,o,>workers,>2,o,>topology.max.spout.pending,>10,?not the conf of source"},
		"a lost component":   {"Groupings and skew", "@tally,d,?needs tally,u,s,?step 2 of 7"},
		"killing it":         {"Scheduling and failover", "s,3,?step 2 of 6,X,y,?is not running,s,#node2,?done on the Cluster screen"},
		"too gentle":         {"Acking and a replay storm", "s,4,#0,!,>slow or,>1ms,?not slow enough,!,>slow or,>20ms,space,?clock is paused,space,>,?step 5 of 5"},
		"more tasks":         {"Acking and a replay storm", storm + "1,@price,+,+,+,+,+,?runs after s and R,s,R,4,?not slow now,!,>slow or,>20ms,>,?✓ finished"},
		"fewer pending":      {"Acking and a replay storm", storm + "i,?apply it to the draft,a,s,R,4,!,>slow or,>20ms,>,?✓ finished"},
		"the wrong stream":   {"Groupings and skew", "s,#b,1,@tally,enter,stream:rejected,enter,?must read the stream default"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := tuitest.Start(t, tuitest.Config{})
			begin(d, c.lesson)
			play(d, c.script)
		})
	}
}

func TestAStormThatGoesOnIsNoCure(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{})
	begin(d, "Acking and a replay storm")
	play(d, storm+">")
	from := d.State().Snapshot.At
	d.Until("a virtual minute to pass", func() bool { return d.State().Snapshot.At.Sub(from) > time.Minute }).See("step 5 of 5")
}

func TestEveryLessonCanBeSkippedThroughAndThenDoesNotCount(t *testing.T) {
	t.Parallel()
	for _, l := range builtIn(t) {
		d := tuitest.Start(t, tuitest.Config{})
		begin(d, l.Title.String())
		for stepShown(d, l) < len(l.Steps) {
			play(d, "ctrl+e,>skip this step")
		}
		d.See("ended: 0 of").Hangup()
	}
}

func TestEveryTextOfALessonIsInEveryLanguage(t *testing.T) {
	t.Parallel()
	for _, l := range builtIn(t) {
		texts, hints := []course.Text{l.Title, l.About, l.End}, l.Hints
		for _, step := range l.Steps {
			texts, hints = append(texts, step.Say), append(hints, step.Hints...)
			if step.Ask == nil {
				continue
			}
			for _, text := range append(step.Ask.Choices, step.Ask.Why) {
				if strings.Count(text.String(), " ") > 1 { // and not a name
					texts = append(texts, text)
				}
			}
		}
		for _, hint := range hints {
			texts = append(texts, hint.Say)
		}
		for _, text := range texts {
			if text[lang.English] == "" || text[lang.Chinese] == "" {
				t.Errorf("%s lacks a language in %q", l.Name, text)
			}
		}
	}
}

const own = `title: Our own
topology: |
  name: ours
  spouts: [{id: source, outputs: {default: [n]}}]
steps:
  - {say: Submit., until: status == "active"}
  - {say: Go to the store., until: shows("Nodes")}
  - {say: 'How many tasks?', ask: {compute: tasks}}
end: Well done.
`

func startWith(t *testing.T, name, text string) *tuitest.Driver {
	t.Helper()
	config := t.TempDir()
	if err := os.Mkdir(filepath.Join(config, "lessons"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(config, "lessons", name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return tuitest.Start(t, tuitest.Config{Options: tui.Options{ConfigDir: config}})
}

func TestAnInstructorsLessonIsRestoredAnsweredAndHandedIn(t *testing.T) {
	inEachLanguage(t, func(t *testing.T) {
		d := startWith(t, "own.yaml", own)
		begin(d, "Our own")
		play(d, "s,?Go to the store.,3,X,y,ctrl+e,>restore this step,3,?active,5,?How many tasks?")
		play(d, "#many,#4,?step 3 of 3,#3,?Well done.,ctrl+e,>write your results,enter")
		d.See("stormtui-results.json")
		got := strings.Join(strings.Fields(d.ReadFile("stormtui-results.json")), "")
		if want := `"finished":true,"steps":[{"outcome":"done"},{"outcome":"done","restored":1},{"outcome":"done","answers":["4","3"]}]`; !strings.Contains(got, want) {
			t.Errorf("the results are %s", got)
		}
		play(d, "ctrl+e,>leave the lesson")
		d.Gone("Well done.").See("local")
	})
}

func TestABrokenLessonSaysWhereAndWhy(t *testing.T) {
	t.Parallel()
	d := startWith(t, "own.yaml", strings.Replace(own, "status ==", "staus ==", 1))
	d.Press("/").Pick("Lessons Our own").See("own.yaml:6:", "unknown name staus")
}

func TestAHandoutHasWhatFollowedAndAsksBeforeItOverwrites(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{Files: map[string]string{"notes.md": "mine"}})
	begin(d, "Scheduling and failover")
	play(d, "s,4,!,>kill a supervisor,>node2,>,>,3,shift+tab,?reassigned,4,ctrl+p,>notes.md,?Overwrite?,y,?Wrote notes.md")
	page := d.ReadFile("notes.md")
	for _, want := range []string{"### 12. start", "## Placement\n", "## Placement now", "killed the supervisor node2", "reassigned"} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is not in:\n%s", want, page)
		}
	}
}
