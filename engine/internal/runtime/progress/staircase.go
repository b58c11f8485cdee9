// Package progress puts tuples back in the order of their part, and tells how
// far that part has got in event time.
//
// Say that a file's rows have these times, with a lag of 2, and that row 3 is
// dropped on its way and comes again later:
//
//	row    1   2   3   4   5
//	time   10  14  13  20  15
//
// Rows 4 and 5 arrive, and wait in a Queue while row 3 is open. The Staircase has
// steps at rows 1, 2 and 4. Until row 3 is acked the part has got to 14-2, however
// long that takes. Row 3 is then judged by 12, and is in time. Row 5 is judged by
// 20-2, and is late in every run, whichever tasks rows 4 and 5 went to.
package progress

import (
	"slices"
	"sort"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Step says that from message Seq on, the highest time has been At.
// Its field names are a stored format.
type Step struct {
	Seq uint64
	At  int64
	// Fields and Values are the tuple that had that time, if one did.
	Fields []string
	Values []topology.Value
}

// Staircase holds the highest time so far, for each message of an origin. Both rise from step to step.
type Staircase struct{ Steps []Step }

// above returns the index of the first step at seq or later.
func (s *Staircase) above(seq uint64) int {
	if n := len(s.Steps); n == 0 || s.Steps[n-1].Seq < seq {
		return n
	}
	return sort.Search(len(s.Steps), func(i int) bool { return s.Steps[i].Seq >= seq })
}

// Add takes a time, in any order.
func (s *Staircase) Add(step Step) {
	from := s.above(step.Seq)
	if from > 0 && s.Steps[from-1].At >= step.At {
		return
	}
	if from < len(s.Steps) && s.Steps[from].Seq == step.Seq && s.Steps[from].At >= step.At {
		return
	}
	to := from
	for to < len(s.Steps) && s.Steps[to].At <= step.At {
		to++
	}
	s.Steps = slices.Replace(s.Steps, from, to, step)
}

// Before returns the highest step among the messages before seq.
func (s *Staircase) Before(seq uint64) Step {
	if i := s.above(seq); i > 0 {
		return s.Steps[i-1]
	}
	return Step{At: component.BeforeAll}
}

// Trim forgets what Before does not need from seq on.
func (s *Staircase) Trim(seq uint64) {
	if drop := s.above(seq) - 1; drop > 0 && drop >= len(s.Steps)/2 {
		s.Steps = slices.Delete(s.Steps, 0, drop)
	}
}
