package progress

import (
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// IdleAfter is how long an endless source with nothing to say holds the watermark back.
const IdleAfter = 5 * time.Second

const idleBeats = int(IdleAfter / time.Second)

// Senders is Storm's watermark, for tuples with no identity: that of the slowest
// task that sends any. It cannot know of tuples that are held up further back.
type Senders struct {
	ctx component.Context
	lag int64
	// advance is called when the watermark moves between tuples.
	advance func(watermark int64)

	watermark int64
	senders   []sender
	// ordered is set when each sender keeps the order of a single source. If
	// not, the watermark trails by a beat, as Storm's does, to let tuples overtake.
	ordered bool
	trailed int64
	beating bool
}

type sender struct {
	task    int
	highest int64
	silent  int
}

// NewSenders returns the watermark of a bolt's task. lag may be nil.
func NewSenders(ctx component.Context, lag *time.Duration, advance func(int64)) *Senders {
	s := &Senders{ctx: ctx, advance: advance, ordered: true, watermark: component.BeforeAll, trailed: component.BeforeAll}
	if lag != nil {
		s.lag = lag.Milliseconds()
	}
	for _, in := range dataInputs(ctx.Component()) {
		for _, task := range ctx.Tasks(in.From) {
			if i, found := s.find(task); !found {
				s.senders = slices.Insert(s.senders, i, sender{task: task, highest: component.BeforeAll})
			}
		}
		s.ordered = s.ordered && keepsOrder(ctx, in.From)
	}
	return s
}

func dataInputs(c *topology.Component) []topology.Input {
	return slices.DeleteFunc(slices.Clone(c.Inputs), func(in topology.Input) bool { return in.Stream == topology.CheckpointStream })
}

// keepsOrder reports whether a component is fed by a single chain of single tasks.
func keepsOrder(ctx component.Context, id string) bool {
	for range len(ctx.Topology().Bolts) + 1 {
		c, _ := ctx.Topology().Component(id)
		if c == nil {
			return true
		}
		inputs := dataInputs(c)
		if len(inputs) != 1 || len(ctx.Tasks(inputs[0].From)) > 1 {
			return len(inputs) == 0
		}
		id = inputs[0].From
	}
	return false
}

func (s *Senders) find(task int) (int, bool) {
	return slices.BinarySearchFunc(s.senders, task, func(from sender, task int) int { return from.task - task })
}

// Watermark returns where it stands.
func (s *Senders) Watermark() component.Watermark {
	return component.Watermark{At: s.watermark, Highest: s.watermark + s.lag}
}

// Observe takes the time of a tuple that task sent, once it has been executed.
func (s *Senders) Observe(task int, at int64) {
	if i, found := s.find(task); found {
		s.senders[i].highest = max(s.senders[i].highest, at)
		s.senders[i].silent = 0
	}
	if s.ordered {
		s.moveTo(s.reached())
	}
	if !s.beating {
		s.beating = true
		s.ctx.After(time.Second, s.beat)
	}
}

func (s *Senders) moveTo(watermark int64) {
	if watermark > s.watermark {
		s.watermark = watermark
		s.advance(watermark)
	}
}

// reached is the watermark that the senders have got to, the idle ones aside.
func (s *Senders) reached() int64 {
	lowest, highest := int64(component.AfterAll), int64(component.BeforeAll)
	for _, from := range s.senders {
		highest = max(highest, from.highest)
		if from.silent < idleBeats {
			lowest = min(lowest, from.highest)
		}
	}
	return min(lowest, highest) - s.lag
}

// beat counts a silence only while another sender talks, so that a pause of the
// whole stream does not let one sender run ahead of the rest.
func (s *Senders) beat() {
	talking := slices.ContainsFunc(s.senders, func(from sender) bool { return from.silent == 0 && from.highest > component.BeforeAll })
	unheard := false
	for i := range s.senders {
		from := &s.senders[i]
		if talking || from.highest == component.BeforeAll {
			from.silent++
		}
		unheard = unheard || from.highest == component.BeforeAll && from.silent < idleBeats
	}
	s.moveTo(s.trailed)
	s.trailed = s.reached()
	if s.ordered {
		s.moveTo(s.trailed)
	}
	s.beating = talking || unheard || s.trailed > s.watermark
	if s.beating {
		s.ctx.After(time.Second, s.beat)
	}
}
