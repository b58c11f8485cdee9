package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/component"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
)

// previewing keeps the preview in step with the draft.
type previewing struct {
	previewer *app.Previewer
	engine    *app.Engine
	// of is the report that the latest run was started for, and cancel ends that run.
	of      *app.Report
	started int
	cancel  context.CancelFunc
	asking  bool
	took    time.Duration

	shown *app.Preview
	// lastGood holds what each component gave when it last ran, which stays in view while it has an error.
	lastGood map[string]*app.PreviewOutput

	// inTable and outTable choose among the selected component's streams.
	inTable, outTable int
	// filled is what the panes' rows were made from.
	filled [2]rowSource
}

type previewMsg struct {
	run     *app.Report
	number  int
	preview *app.Preview
	took    time.Duration
}

// follow starts a run when the draft has changed, but only while Build is in view.
func (p *previewing) follow(s ui.State) tea.Cmd {
	if s.Screen != ui.BuildScreen {
		p.stop()
		p.of = nil // its input may change meanwhile
		return nil
	}
	if s.Report == p.of {
		return nil
	}
	return p.start(s, false)
}

func (p *previewing) stop() {
	if p.cancel != nil {
		p.cancel()
	}
	p.asking = false
}

func (p *previewing) start(s ui.State, asked bool) tea.Cmd {
	// A slow preview waits for a pause in the typing, so that keys and the first frame have the processor.
	const slow, pause = 50 * time.Millisecond, 120 * time.Millisecond
	p.stop()
	if p.engine != s.Engine {
		p.engine, p.previewer = s.Engine, s.Engine.NewPreviewer()
	}
	run, cancel := context.WithCancel(context.Background())
	p.of, p.cancel, p.asking = s.Report, cancel, asked
	p.started++
	previewer, number, waits := p.previewer, p.started, (p.shown == nil || p.took > slow) && len(s.Report.Topology.Bolts) > 20
	return ui.Go(func(ctx context.Context) tea.Cmd {
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		if waits {
			select {
			case <-time.After(pause):
			case <-run.Done():
				return nil
			}
		}
		start := time.Now()
		preview, err := previewer.Preview(run, s.Report, s.DocDir, asked)
		if err != nil { // another has taken its place
			return nil
		}
		return ui.Send(previewMsg{s.Report, number, preview, time.Since(start)})
	})
}

func (p *previewing) take(msg previewMsg) {
	if msg.run != p.of || msg.number != p.started {
		return
	}
	p.shown, p.took = msg.preview, msg.took
	p.asking = false
	good := map[string]*app.PreviewOutput{}
	for id, out := range p.shown.Outputs {
		if out.Missing == "" {
			good[id] = out
		} else if !out.Asks {
			good[id] = p.lastGood[id]
		}
	}
	p.lastGood = good
}

// output returns what a component gave in the latest preview. It is never nil.
func (p *previewing) output(id string) *app.PreviewOutput {
	if p.shown == nil || p.shown.Outputs[id] == nil {
		return &noOutput
	}
	return p.shown.Outputs[id]
}

var noOutput app.PreviewOutput

// count is the rows on a stream as an edge shows them, or nothing.
func (p *previewing) count(id, stream string) string {
	table := p.output(id).Table(stream)
	switch {
	case table == nil:
		return ""
	case table.Count < 10_000:
		return strconv.Itoa(table.Count)
	}
	return strconv.Itoa(table.Count/1000) + "k"
}

func countOf(out *app.PreviewOutput, stream string) int {
	if table := out.Table(stream); table != nil {
		return table.Count
	}
	return 0
}

// rejected counts the rows that a component could not use, late ones included.
func (p *previewing) rejected(id string) int {
	out := p.output(id)
	if out.Model { // its streams are made up, whatever they are called
		return 0
	}
	return countOf(out, component.Rejected) + countOf(out, component.Late)
}

func (p *previewing) rejectedInAll() (n int) {
	if p.shown != nil {
		for id := range p.shown.Outputs {
			n += p.rejected(id)
		}
	}
	return n
}

func (p *previewing) asks() bool {
	return p.shown != nil && slices.ContainsFunc(slices.Collect(maps.Values(p.shown.Outputs)), func(out *app.PreviewOutput) bool { return out.Asks })
}

func (b *Screen) previewActions() []ui.Action {
	p := &b.preview
	several := false
	if n := b.subject(); n != nil {
		several = len(b.outTables(n)) > 1 || len(n.Inputs) > 1
	}
	return append([]ui.Action{
		{
			Keys: keys("p"), Label: "preview all", Help: "Preview again, and let components run that use programs or the network. Sinks still write nothing.",
			Footer: ui.Always.When(p.asks()), Disabled: ui.Unless(b.node() == nil, "there is no component yet"), Run: func() tea.Cmd { return p.start(b.s, true) },
		},
		{
			Keys: keys("T"), Label: "save as a test", Help: "Add the previewed rows, and what they give, to the topology's test file.",
			Footer: ui.IfRoom, Disabled: cmp.Or(b.noComponent(), ui.Unless(p.shown == nil, "the preview is not ready")), Run: b.saveCase,
		},
		{
			Keys: keys("]"), Label: "next stream", Help: "Show the rows of the component's next output, or next input.",
			Footer: ui.Often, Disabled: ui.Unless(!several, "this component has no other stream"), Run: ui.Local(b.nextStream),
		},
	}, pane.DataActions(b.out, b.in)...)
}

func (b *Screen) nextStream() {
	if b.in.Focused() || len(b.outTables(b.node())) < 2 {
		b.preview.inTable++
	} else {
		b.preview.outTable++
	}
	b.fillRows()
}

func (b *Screen) saveCase() tea.Cmd {
	s, shown, id := b.s, b.preview.shown, b.node().ID
	return ui.Go(func(ctx context.Context) tea.Cmd {
		file, name, err := s.Engine.SaveCase(ctx, s.Doc, shown, id)
		if err != nil {
			return ui.Fail(fmt.Errorf("no case was saved: %w", err))
		}
		return ui.Say(fmt.Sprintf("Added the case %q to %s", name, s.Short(file)) + ui.Unless(s.Dirty, "; ctrl+s saves the draft that it tests"))
	})
}
