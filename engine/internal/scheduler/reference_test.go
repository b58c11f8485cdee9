package scheduler

import (
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// reference places tasks by JStorm's rules as they are stated, counting
// everything afresh for each task. It shares no code with the placer.
type reference struct {
	in             Input
	slots, open    []Slot
	tasks          map[Slot][]cluster.Task
	waiting        []cluster.Task
	average, extra int
}

// placeByReference fills slots, which hold filled to begin with.
func placeByReference(in Input, slots []Slot, filled map[int]Slot) (map[int]Slot, bool) {
	r := &reference{in: in, slots: slots, open: slices.Clone(slots), tasks: map[Slot][]cluster.Task{}}
	var prefilled []Slot
	for _, task := range tasksOf(in) {
		if slot, ok := filled[task.ID]; ok {
			r.tasks[slot] = append(r.tasks[slot], task)
		} else {
			r.waiting = append(r.waiting, task)
		}
	}
	for _, slot := range slots {
		if len(r.tasks[slot]) > 0 {
			prefilled = append(prefilled, slot)
		}
	}
	if in.Rules.Count(in.System, in.Conf, false).MasterAlone && !r.placeMaster() {
		return nil, false
	}
	r.divide()
	for _, slot := range prefilled {
		if slices.Contains(r.open, slot) {
			r.closeIfFull(slot)
		}
	}
	r.divide()
	slices.SortStableFunc(r.waiting, func(a, b cluster.Task) int { return r.pass(a) - r.pass(b) })
	for _, task := range r.waiting {
		if !r.place(task) {
			return nil, false
		}
	}
	where := map[int]Slot{}
	for slot, tasks := range r.tasks {
		for _, task := range tasks {
			where[task.ID] = slot
		}
	}
	return where, true
}

func (r *reference) pass(task cluster.Task) int {
	c, _ := r.in.System.Component(task.Component)
	switch {
	case c.Conf.Get(rules.DifferNode).String() == "true":
		return 0
	case c.ID == rules.Acker || c.ID == rules.Master:
		return 2
	}
	return 1
}

func fewest(slots []Slot, count func(Slot) int) (best []Slot) {
	for _, slot := range slots {
		if len(best) == 0 || count(slot) < count(best[0]) {
			best = []Slot{slot}
		} else if count(slot) == count(best[0]) {
			best = append(best, slot)
		}
	}
	return best
}

func (r *reference) onHost(count func(Slot) int) func(Slot) int {
	return func(slot Slot) (n int) {
		for _, other := range r.slots {
			if other.Host == slot.Host {
				n += count(other)
			}
		}
		return n
	}
}

func (r *reference) counting(weight int, chosen func(component string) bool) func(Slot) int {
	return func(slot Slot) (n int) {
		for _, task := range r.tasks[slot] {
			if chosen(task.Component) {
				n += weight
			}
		}
		return n
	}
}

func (r *reference) closeWhere(full func(Slot) bool) {
	r.open = slices.DeleteFunc(r.open, full)
}

func (r *reference) placeMaster() bool {
	empty := slices.DeleteFunc(slices.Clone(r.open), func(s Slot) bool { return len(r.tasks[s]) > 0 })
	if len(empty) == 0 {
		return false
	}
	slot := fewest(empty, r.onHost(func(Slot) int { return -1 }))[0]
	i := slices.IndexFunc(r.waiting, func(t cluster.Task) bool { return t.Component == rules.Master })
	r.tasks[slot] = []cluster.Task{r.waiting[i]}
	r.waiting = slices.Delete(r.waiting, i, i+1)
	r.closeWhere(func(s Slot) bool { return s == slot })
	return true
}

func (r *reference) divide() {
	tasks := len(r.waiting)
	for _, slot := range r.open {
		tasks += len(r.tasks[slot])
	}
	if len(r.open) > 0 {
		r.average, r.extra = tasks/len(r.open), tasks%len(r.open)
	}
}

func (r *reference) closeIfFull(slot Slot) {
	surplus := len(r.tasks[slot]) - r.average
	switch {
	case r.extra <= 0:
		r.closeWhere(func(s Slot) bool { return s == slot && surplus >= 0 })
	case surplus > 0:
		r.extra -= surplus
		r.closeWhere(func(s Slot) bool {
			return s == slot || (r.extra <= 0 && r.average != 0 && len(r.tasks[s]) == r.average)
		})
	}
}

func (r *reference) reads(bolt, source string) bool {
	c, _ := r.in.System.Component(bolt)
	return !rules.Reserved(bolt) && !rules.Reserved(source) && slices.ContainsFunc(c.Inputs, func(in topology.Input) bool { return in.From == source })
}

func (r *reference) place(task cluster.Task) bool {
	own := r.counting(1, func(c string) bool { return c == task.Component })
	all := r.counting(1, func(string) bool { return true })
	neighbours := r.counting(-1, func(c string) bool {
		if task.Type == topology.Bolt {
			return r.reads(task.Component, c)
		}
		return r.reads(c, task.Component)
	})
	field := slices.DeleteFunc(slices.Clone(r.open), func(s Slot) bool { return r.pass(task) == 0 && r.onHost(own)(s) > 0 })
	for _, count := range []func(Slot) int{own, all, neighbours} {
		field = fewest(fewest(field, count), r.onHost(count))
	}
	if len(field) == 0 {
		return false
	}
	r.tasks[field[0]] = append(r.tasks[field[0]], task)
	r.closeIfFull(field[0])
	return true
}
