package tui_test

import (
	"context"
	"image/color"
	"strings"
	"sync/atomic"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/vt"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/tuitest"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

func TestHelpSearchesAndRuns(t *testing.T) {
	d := open(t, pipeline).Press("?").Pick("duplic").See("lines2")
	d.Press(":").Type("redo").See("Not now: nothing has been undone").Press("enter").See("Help: Build")
}

func TestMergedKeysAreSplitAndPastesRunNothing(t *testing.T) {
	d := open(t, pipeline).Type("l++").See("split ×4").Type("uu")
	d.Paste("ddq").Paste("d").Press("?").Type("\x1bl").See("sink · bolt")
	d.Type("\x1b[<0;1").Type("0;4M") // a mouse report cut in two
	same(t, d.See("sink · bolt").Draft(), pipeline)
	d.Press("r").Paste("out\n").See("Rename sink").Press("enter").See("out · bolt")
}

func TestMouse(t *testing.T) {
	d := open(t, pipeline).ClickOn("split ×2").See("split · bolt").ClickOn("split ×2").See("Edit split").Press("esc")
	d.Press("ctrl+g").ClickOn("sink  ").See("split · bolt").Press("ctrl+g")
	d.ClickOn("a add").See("type to search").Press("esc")
	d.ClickOn("0").See("Examples").ClickOn("Open a file").ClickOn("Open a file").See("Open: ")
}

func TestNothingIsEditedOnATinyTerminal(t *testing.T) {
	d := open(t, pipeline).Resize(1, 1).Press("d").Resize(20, 5).See("Too small").Press("d").Resize(80, 24).See("lines · spout")
	same(t, d.Draft(), pipeline)
}

func TestAnUnchangedFrameIsNotPainted(t *testing.T) {
	d := open(t, pipeline).See("lines · spout")
	before := d.Written()
	d.Press("h", "~")
	if d.Written() != before {
		t.Errorf("wrote %d bytes for keys that change nothing", d.Written()-before)
	}
}

func theme(d *tuitest.Driver) string { return d.State().Theme.Name }

func TestThemeFollowsTheTerminalUntilOneIsChosen(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{Terminal: func(e *vt.Emulator) { e.SetDefaultBackgroundColor(color.White) }})
	d.Until("the light theme", func() bool { return theme(d) == themes.Light }).See("Where to begin")
	d.Press("ctrl+t").Pick("contrast").Until("the new theme", func() bool { return theme(d) == themes.HighContrast }).Settle()
	if got := theme(tuitest.Start(t, tuitest.Config{Options: d.Options})); got != themes.HighContrast {
		t.Errorf("the next start has %s", got)
	}
}

func TestNoColourAndASCII(t *testing.T) {
	t.Parallel()
	d := tuitest.Start(t, tuitest.Config{Options: tui.Options{File: "example:wordcount"}, Env: map[string]string{"NO_COLOR": "1", "LANG": "C"}})
	for _, keys := range [][]string{{"tab"}, {"esc", "enter"}, {"esc", "?"}, {"esc", "b"}, {"esc", "0"}} {
		if screen := d.Press(keys...).Screen(); strings.ContainsFunc(screen, func(r rune) bool { return r > '~' }) {
			t.Fatalf("not ASCII:\n%s", screen)
		}
		emphasised := 0
		d.Terminal(func(e *vt.Emulator) {
			for i := range e.Width() * e.Height() {
				style := e.CellAt(i%e.Width(), i/e.Width()).Style
				if style.Fg != nil || style.Bg != nil {
					t.Fatalf("cell %d is coloured after %v", i, keys)
				}
				emphasised += min(int(style.Attrs), 1)
			}
		})
		if emphasised == 0 {
			t.Errorf("nothing is bold or reversed after %v", keys)
		}
	}
}

func TestWideNamesLineUpAndEscapesStayText(t *testing.T) {
	d := open(t, strings.NewReplacer("lines", "词频统计", "sink", `"\e[2J\e]0;x\a"`).Replace(pipeline)).See("词频统计", "^[[2J")
	d.Terminal(func(e *vt.Emulator) {
		for y := 1; y < 20; y++ {
			if edge := e.CellAt(79, y).Content; !strings.ContainsAny(edge, "│┃╮╯") {
				t.Errorf("row %d ends in %q", y, edge)
			}
		}
	})
}

func TestAPanicAnywhereRestoresTheTerminalAndKeepsTheDraft(t *testing.T) {
	for name, crash := range map[string]tea.Cmd{
		"update": ui.Send(shell.Inspect(func(shell.Status) { panic("boom") })),
		"view":   ui.Open(&widget.Text{Lines: func(*themes.Theme, int) []string { panic("boom") }}),
		"job":    ui.Go(func(context.Context) tea.Cmd { panic("boom") }),
	} {
		t.Run(name, func(t *testing.T) {
			crashed(t, open(t, pipeline).Press("r").Type("half-typed").Run(crash))
		})
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("boom") }

// Not parallel: the engine has one panic handler, which is the latest workbench's.
func TestAPanicInTheEngineRestoresTheTerminalAndKeepsTheDraft(t *testing.T) {
	d := tuitest.Start(t, tuitest.Config{
		Options: tui.Options{File: "demo.yaml"}, Settings: app.Settings{Stdin: panickingReader{}},
		Files: map[string]string{"demo.yaml": "name: demo\nspouts: [{id: lines, kind: file, with: {path: '-'}}]\n"},
	})
	crashed(t, d.Press("r").Pick("half-typed").Press("s"))
}

// crashed checks the end of a workbench that panicked with "boom" after a rename.
func crashed(t *testing.T, d *tuitest.Driver) {
	t.Helper()
	notices, err := d.Ended()
	if err == nil || !strings.Contains(err.Error(), "boom") || !strings.Contains(notices, "Unsaved work is kept") {
		t.Fatalf("ended with %q, %v", notices, err)
	}
	d.Terminal(func(e *vt.Emulator) {
		if e.IsAltScreen() || e.CursorHidden() {
			t.Error("the terminal was not restored")
		}
	})
	tuitest.Start(t, tuitest.Config{Options: d.Options}).See("Recover unsaved work?").Press("r").See("half-typed · spout")
}

func TestQuittingFlushesWhatRuns(t *testing.T) {
	d := open(t, `name: slow
spouts: [{id: n, outputs: {default: [n]}}]
bolts:
  - {id: total, kind: count, with: {every: 10m}, inputs: [{from: n}]}
  - {id: save, kind: write, with: {path: total.jsonl}, inputs: [{from: total}]}
`).Press("s")
	d.Until("a tuple to be counted", func() (acked bool) {
		d.Look(func(s shell.Status) {
			if running := s.Snapshot.Topology("slow"); running != nil && running.Metrics != nil {
				acked = running.Metrics.Component("total").Executed > 0
			}
		})
		return acked
	})
	_, err := d.Press("q").Ended()
	must(t, err)
	holds(t, d.ReadFile("total.jsonl"), `"count"`)
}

func TestClustersAreSwappedAndAFailureLeavesTheCurrentOne(t *testing.T) {
	d := open(t, pipeline).Press("s").See("●")
	connect := func(target string) { d.Run(control.Connect(target)) }
	connect("elsewhere")
	d.See("out of this test's reach", "local")
	connect(app.Virtual)
	d.See("virtual 12/12").Press("1").Gone("●")
	d.Run(ui.Send(control.DisconnectMsg(app.Virtual))).See("●", "local")
}

func TestAClusterThatIsAwayAtTheStartIsTriedAgain(t *testing.T) {
	t.Parallel()
	e, err := app.New(app.Settings{})
	must(t, err)
	var up atomic.Bool
	d := tuitest.Start(t, tuitest.Config{Options: tui.Options{Engine: e, Cluster: "class", Dial: func(ctx context.Context, target string) (cluster.Cluster, error) {
		if target == "class" && !up.Load() {
			return nil, cluster.Errorf(cluster.Unavailable, "nothing listens")
		}
		return e.Connect(ctx, app.Local)
	}}})
	d.See("nothing listens", "connecting class")
	up.Store(true)
	d.See("class 12/12")
}

func TestConfirmingByName(t *testing.T) {
	d := open(t, pipeline)
	d.Run(ui.Open(widget.ConfirmName("Sure?", "", "demo", ui.Say("confirmed"))))
	d.Press("enter").Pick("dem").See("not demo yet").Pick("o").See("confirmed")
}

func TestEveryActionIsDescribedAndNoScreenHidesASharedKey(t *testing.T) {
	e, err := app.New(app.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	groups, err := tui.Actions(e)
	if err != nil {
		t.Fatal(err)
	}
	shared := map[string]string{}
	for i, group := range groups {
		for _, a := range group.Actions {
			if a.Label == "" || a.Help == "" {
				t.Errorf("%s: %v %q lacks its label or help", group.Title, a.Keys, a.Label)
			}
			for _, key := range a.Keys {
				if other, taken := shared[key]; taken && a.Run != nil {
					t.Errorf("%s: %s is both %q and %q", group.Title, key, a.Label, other)
				}
				if i == 0 && a.Run != nil {
					shared[key] = a.Label
				}
			}
		}
	}
}
