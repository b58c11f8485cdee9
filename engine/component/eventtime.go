package component

import (
	"math"

	"stormtui/engine/topology"
)

// BeforeAll and AfterAll lie beyond any event time, and leave room for arithmetic.
const BeforeAll, AfterAll = math.MinInt64 / 2, math.MaxInt64 / 2

// EventTimer is a Bolt that goes by a time in its tuples, where its Plan has
// EventTime. The engine works out its watermark. Times are milliseconds since 1970.
//
// Each part of the input has got as far as the highest time among its tuples, in
// its own order, less Plan.Lag. With no Lag, a finite part holds its place until
// it ends. The watermark is where the slowest part is. So it never passes a tuple
// that is within the lag of its own part, however that tuple was held up.
type EventTimer interface {
	// TimeOf returns the time of t, or false if it has none that can be read.
	// It comes before Execute, perhaps long before, and must change no State.
	TimeOf(t *Tuple) (at int64, ok bool)
	// Advance says that no tuple before the watermark is expected. After a restart
	// it may repeat one. The end of input is told by Flush.
	Advance(watermark int64) error
}

// Watermark is what a tuple is judged by: it is late for whatever ends by At.
type Watermark struct {
	// At is never before the last Advance.
	At int64
	// Highest is the time that moved it there, and Fields and Values are the tuple
	// that had that time, if it is known. Do not change them.
	Highest int64
	Fields  []string
	Values  []topology.Value
}
