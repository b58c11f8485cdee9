package runview

import (
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/live"
)

// adviser is a dialog of advice, as it was when asked for.
type adviser struct {
	s       *shell.Session
	top     *cluster.Topology
	earlier *cluster.Metrics
	advice  cluster.Advice
	// at is the tip in view, and trials those that have been tried.
	at     int
	trials map[int]cluster.Trial
	trying bool
	scroll widget.Scroll
}

func (m *Screen) openAdvice() {
	m.refresh()
	d := &adviser{s: m.s, top: m.top, earlier: m.history().earlier(), trials: map[int]cluster.Trial{}}
	if m.s.Report.Topology.Name == m.top.Name {
		d.advice = m.s.Engine.Advise(m.s.Settled(), d.top, d.earlier)
	} else {
		d.advice = m.s.Engine.Advise(nil, d.top, d.earlier)
	}
	m.s.Open(d)
}

func (d *adviser) tip() cluster.Tip {
	if len(d.advice.Tips) == 0 {
		return cluster.Tip{}
	}
	return d.advice.Tips[d.at]
}

func (d *adviser) Key(k tea.KeyMsg) bool {
	tip := d.tip()
	switch key := k.String(); {
	case key == "t" && tip.Change != "":
		d.try()
	case key == "a" && len(tip.Edits) > 0:
		d.s.Edit(tip.Change, tip.Edits, func() { d.s.Say("The draft is changed: " + tip.Change + ". Press s to submit it.") })
		return true
	case key == "a" && tip.Change != "":
		d.s.Warn("The draft is not this topology. Open its file, or pull it with P.")
	case key == "n" && len(d.advice.Tips) > 1:
		d.at, d.scroll.Top = (d.at+1)%len(d.advice.Tips), 0
	default:
		return !d.scroll.Key(k) && (widget.Cancels(k) || key == "q")
	}
	return false
}

func (d *adviser) try() {
	if _, tried := d.trials[d.at]; tried || d.trying {
		return
	}
	at, tip := d.at, d.tip()
	d.trying = true
	d.s.Go(func(ctx context.Context) func() {
		trial, err := d.s.Engine.Try(ctx, d.top, d.earlier, tip)
		return func() {
			if d.trying = false; err != nil {
				d.s.Fail(err)
				return
			}
			d.trials[at] = trial
		}
	})
}

func (d *adviser) Mouse(m tea.MouseMsg) bool {
	d.scroll.Mouse(m)
	return false
}

func (d *adviser) Hints() []widget.Hint {
	var hints []widget.Hint
	if d.tip().Change != "" {
		hints = []widget.Hint{{Key: "t", Label: "try it in virtual time"}, {Key: "a", Label: "apply it to the draft"}}
	}
	if len(d.advice.Tips) > 1 {
		hints = append(hints, widget.Hint{Key: "n", Label: "next tip"})
	}
	return append(hints, widget.Hint{Key: "↑↓", Label: "scroll"}, widget.Hint{Key: "esc", Label: "close"})
}

func (d *adviser) View(t *themes.Theme, width, height int) []string {
	width = min(width, 96)
	inner := max(width-4, 1)
	frame := views.Pane{Title: "Advice for " + views.Clean(d.top.Name), Focused: true}
	if n := len(d.advice.Tips); n > 1 {
		frame.Note = fmt.Sprintf("tip %d of %d", d.at+1, n)
	}
	var lines []string
	if trial, tried := d.trials[d.at]; tried {
		lines = live.Trial(t, d.tip(), trial, inner)
	} else {
		lines = live.Advice(t, d.advice, d.tip(), inner)
	}
	if d.trying {
		frame.Note = t.Accent.Render("running both in virtual time" + themes.GlyphEllipsis)
	}
	return d.scroll.Draw(t, frame, lines, width, min(len(lines)+2, height))
}
