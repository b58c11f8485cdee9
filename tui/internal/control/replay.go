package control

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/account"
)

// Reasons answers "why here?" in the background, since that runs the scheduler again.
type Reasons struct {
	busy  bool
	plan  *cluster.Worker
	task  int
	found *cluster.Placement
}

// Lines returns the reasons for a task's place in a plan, once they are known.
func (r *Reasons) Lines(s *shell.Session, explainer cluster.Explainer, plan cluster.Plan, task, width int) []string {
	if explainer == nil || len(plan.Workers) == 0 {
		return views.Wrap(s.Theme.Muted.Render(unknownReasons), width)
	}
	if id := &plan.Workers[0]; (r.plan != id || r.task != task) && !r.busy {
		r.busy = true
		s.Go(func(context.Context) func() {
			p, ok := explainer.Why(task)
			return func() {
				if *r = (Reasons{plan: id, task: task}); ok {
					r.found = &p
				}
			}
		})
	}
	if r.found == nil {
		return nil
	}
	return account.Why(s.Theme, *r.found, width)
}

const unknownReasons = "Another process made this assignment, so its reasons are not known here."

// CannotReplay says why an assignment cannot be replayed, if it cannot.
func CannotReplay(explainer cluster.Explainer) string {
	return shell.Unless(explainer == nil, "only an assignment that this process made can be explained")
}

// Replay opens an assignment at the placement of task, or at its start if that is 0.
func (c *Control) Replay(explainer cluster.Explainer, plan cluster.Plan, task int) {
	c.s.Go(func(context.Context) func() {
		order := explainer.Order()
		at := slices.IndexFunc(order, func(p cluster.Placement) bool { return p.Executor.First <= task && task <= p.Executor.Last })
		if len(order) == 0 {
			return nil
		}
		return func() { c.s.Open(&replay{s: c.s, explainer: explainer, plan: plan, order: order, at: max(at, 0)}) }
	})
}

// replay is a dialog that fills the workers task by task.
type replay struct {
	s         *shell.Session
	explainer cluster.Explainer
	plan      cluster.Plan
	order     []cluster.Placement
	at        int
	reasons   Reasons
	scroll    widget.Scroll
}

func (r *replay) Key(k tea.KeyMsg) bool {
	switch k.String() {
	case "right", "l", " ":
		r.move(1)
	case "left", "h":
		r.move(-1)
	case "home", "g":
		r.move(-len(r.order))
	case "end", "G":
		r.move(len(r.order))
	default:
		return !r.scroll.Key(k) && (widget.Cancels(k) || k.Type == tea.KeyEnter || k.String() == "q")
	}
	return false
}

func (r *replay) move(by int) { r.at = min(max(r.at+by, 0), len(r.order)-1) }

func (r *replay) Mouse(m tea.MouseMsg) bool {
	r.scroll.Mouse(m)
	return false
}

func (r *replay) Hints() []widget.Hint {
	return []widget.Hint{{Key: "→", Label: "next task"}, {Key: "←", Label: "the one before"}, {Key: "↑↓", Label: "scroll"}, {Key: "esc", Label: "close"}}
}

func (r *replay) View(t *themes.Theme, width, height int) []string {
	width, height = min(width, 110), min(height, 40)
	inner := max(width-4, 1)
	lines := append(r.workers(t, inner, max(height/3, 2)), "")
	lines = append(lines, r.reasons.Lines(r.s, r.explainer, r.plan, r.order[r.at].Executor.First, inner)...)
	frame := views.Pane{Title: "Why here?", Note: fmt.Sprintf("placement %d of %d", r.at+1, len(r.order)), Focused: true}
	return r.scroll.Draw(t, frame, lines, width, height)
}

// workers shows what each holds so far, as many as fit around the one just chosen.
func (r *replay) workers(t *themes.Theme, width, most int) []string {
	now := r.order[r.at]
	chosen := slices.IndexFunc(r.plan.Workers, func(w cluster.Worker) bool { return w.Slot == now.Slot })
	first := max(min(chosen-most/2, len(r.plan.Workers)-most), 0)
	shown := r.plan.Workers[first:min(first+most, len(r.plan.Workers))]
	held := map[cluster.Slot][]cluster.Executor{}
	for _, p := range r.order[:r.at] {
		held[p.Slot] = append(held[p.Slot], p.Executor)
	}
	lines := make([]string, len(shown))
	for i, w := range shown {
		slices.SortFunc(held[w.Slot], func(a, b cluster.Executor) int { return a.First - b.First })
		text, added := t.Accent.Render(views.Clean(w.String()))+"  "+account.Holds(held[w.Slot]), ""
		if w.Slot == now.Slot {
			added = t.Fresh.Render(" + " + account.Holds([]cluster.Executor{now.Executor}))
		}
		lines[i] = views.Truncate(text, width-views.Width(added)) + added
	}
	return lines
}
