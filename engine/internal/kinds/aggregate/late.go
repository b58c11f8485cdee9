package aggregate

import (
	"errors"
	"fmt"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/times"
)

// setAside reports a late tuple, of which h is nil or the held copy.
func (e *eventTime) setAside(b *kit.Bolt, t *component.Tuple, at int64, h *held) {
	if h != nil {
		t = h.tuple
	}
	e.lateRows++
	e.furthest = max(e.furthest, b.Ctx.Watermark().Highest-at)
	b.Late(t, lateness(b.Ctx, t, at))
}

// reportLag gives the lag for all of a task's late rows, since only the first few are shown.
func (e *eventTime) reportLag(ctx component.Context) {
	if e == nil || e.lateRows < 2 || e.furthest == 0 {
		return
	}
	ctx.Log().Warn(fmt.Sprintf("lag: %s would have been enough for all %d of this task's late rows", spell(e.furthest), e.lateRows))
	e.lateRows = 0
}

// lateness says why a tuple with that time is late, and what would have let it in.
func lateness(ctx component.Context, t *component.Tuple, at int64) error {
	w := ctx.Watermark()
	mover := "the time " + times.Text(time.UnixMilli(w.Highest)).String()
	if w.Values != nil {
		mover = kit.Describe(w.Fields, w.Values)
	}
	row := kit.Describe(t.Source.Fields, t.Values)
	if w.Highest <= at {
		return errors.New(row + " came after its window had been emitted")
	}
	return fmt.Errorf("%s came after %s, which moved the watermark past it; lag: %s would have been enough", row, mover, spell(w.Highest-at))
}

// spell writes milliseconds as a setting would have them.
func spell(ms int64) string {
	for _, u := range []struct {
		size int64
		name string
	}{{day, "d"}, {hour, "h"}, {60_000, "m"}, {1000, "s"}} {
		// Two digits are close enough, and rounding up keeps it true.
		if ms%u.size == 0 || ms >= 10*u.size {
			return fmt.Sprint((ms+u.size-1)/u.size, u.name)
		}
	}
	return fmt.Sprint(ms, "ms")
}
