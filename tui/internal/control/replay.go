package control

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/account"
)

// Reasons answers "why here?" in the background, since that runs the scheduler again.
type Reasons struct {
	busy   bool
	answer reasonsMsg
}

type reasonsMsg struct {
	asker *Reasons
	// plan is the first of its workers, which tells it from any other.
	plan  *cluster.Worker
	task  int
	found *cluster.Placement
}

// Update takes an answer if msg is one, and asks about that task unless it has been answered.
func (r *Reasons) Update(msg tea.Msg, explainer cluster.Explainer, plan cluster.Plan, task int) tea.Cmd {
	if answer, ok := msg.(reasonsMsg); ok && answer.asker == r {
		*r = Reasons{answer: answer}
	}
	if r.busy || explainer == nil || len(plan.Workers) == 0 || r.answer.plan == &plan.Workers[0] && r.answer.task == task {
		return nil
	}
	r.busy = true
	return ui.Go(func(context.Context) tea.Cmd {
		answer := reasonsMsg{asker: r, plan: &plan.Workers[0], task: task}
		if p, ok := explainer.Why(task); ok {
			answer.found = &p
		}
		return ui.Send(answer)
	})
}

// Lines returns the latest answer.
func (r *Reasons) Lines(t *themes.Theme, width int) []string {
	if r.answer.found == nil {
		return nil
	}
	return account.Why(t, *r.answer.found, width)
}

// CannotReplay says why an assignment cannot be replayed, if it cannot.
func CannotReplay(explainer cluster.Explainer) string {
	return ui.Unless(explainer == nil, "only an assignment that this process made can be explained")
}

// Replay opens an assignment at the placement of task, or at its start if that is 0.
func Replay(explainer cluster.Explainer, plan cluster.Plan, task int) tea.Cmd {
	return ui.Go(func(context.Context) tea.Cmd {
		order := explainer.Order()
		if len(order) == 0 {
			return nil
		}
		at := slices.IndexFunc(order, func(p cluster.Placement) bool { return p.Executor.First <= task && task <= p.Executor.Last })
		return ui.Open(&replay{explainer: explainer, plan: plan, order: order, at: max(at, 0)})
	})
}

// replay is a dialog that fills the workers task by task.
type replay struct {
	explainer cluster.Explainer
	plan      cluster.Plan
	order     []cluster.Placement
	at        int
	reasons   Reasons
	scroll    widget.Scroll
}

func (r *replay) Update(msg tea.Msg) (tea.Cmd, bool) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		if r.key(msg) {
			return nil, true
		}
	case tea.MouseMsg:
		r.scroll.Mouse(msg)
	}
	return r.reasons.Update(msg, r.explainer, r.plan, r.order[r.at].Executor.First), false
}

func (r *replay) key(k tea.KeyMsg) (done bool) {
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
		return !r.scroll.Key(k) && widget.Closes(k)
	}
	return false
}

func (r *replay) move(by int) { r.at = min(max(r.at+by, 0), len(r.order)-1) }

func (r *replay) Hints() []widget.Hint {
	return []widget.Hint{{Key: "→", Label: "next task"}, {Key: "←", Label: "the one before"}, {Key: "↑↓", Label: "scroll"}, {Key: "esc", Label: "close"}}
}

func (r *replay) View(t *themes.Theme, width, height int) string {
	width, height = min(width, 110), min(height, 40)
	inner := max(width-4, 1)
	lines := append(r.workers(t, inner, max(height/3, 2)), "")
	lines = append(lines, r.reasons.Lines(t, inner)...)
	frame := views.Pane{Title: "Why here?", Note: lang.Textf("placement %d of %d", r.at+1, len(r.order)), Focused: true}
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
