package records

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/store"
)

// What the store remembers is bounded, however long a cluster runs.
const (
	errorsPerTask = 3
	errorsKept    = 100
	messageBytes  = 4096
	eventsKept    = 300
)

// Errors are a topology's recorded errors, oldest first.
type Errors struct {
	Errors []TaskError `json:"errors"`
}

// TaskError is an error of a task.
type TaskError struct {
	At        time.Time `json:"time"`
	Task      int       `json:"task"`
	Component string    `json:"component"`
	Message   string    `json:"error"`
}

// With returns e and added, keeping the newest three distinct errors of a task.
func (e Errors) With(added TaskError) Errors {
	added.At = Stamp(added.At)
	if len(added.Message) > messageBytes {
		added.Message = strings.ToValidUTF8(added.Message[:messageBytes], "") + "…"
	}
	kept, ofTask := []TaskError{added}, 1
	for _, old := range slices.Backward(e.Errors) {
		if old.Task == added.Task {
			if old.Message == added.Message || ofTask == errorsPerTask {
				continue
			}
			ofTask++
		}
		if len(kept) < errorsKept {
			kept = append(kept, old)
		}
	}
	slices.Reverse(kept)
	return Errors{kept}
}

// RecordErrors adds to the errors of a topology. Only its host may call it.
func RecordErrors(st store.Store, id string, added ...TaskError) error {
	path := TaskErrors.Path(id)
	all, _, err := Get[Errors](st, path)
	if errors.Is(err, store.ErrNoNode) || errors.Is(err, ErrDamaged) {
		all = &Errors{}
	} else if err != nil {
		return err
	}
	for _, e := range added {
		*all = all.With(e)
	}
	return Put(st, id, path, Encode(*all))
}

// Events is the recent timeline, oldest first.
type Events struct {
	Events []Event `json:"events"`
}

// Event is a line of the timeline.
type Event struct {
	At       time.Time `json:"at"`
	Kind     string    `json:"kind"`
	Topology string    `json:"topology,omitempty"`
	Text     string    `json:"text"`
}

func eventOf(e cluster.Event) Event { return Event{e.At, string(e.Kind), e.Topology, e.Text} }

func (e Event) shown() cluster.Event {
	return cluster.Event{At: e.At, Kind: cluster.EventKind(e.Kind), Topology: e.Topology, Text: e.Text}
}

// Timeline returns earlier and then later, without the oldest if they are too many.
func Timeline[E Event | cluster.Event](earlier, later []E) []E {
	all := slices.Concat(earlier, later)
	return all[max(len(all)-eventsKept, 0):]
}

// RecordEvents adds to the timeline. Any process may call it.
func RecordEvents(st store.Store, added ...cluster.Event) error {
	for {
		all, version, err := Get[Events](st, EventsPath)
		if errors.Is(err, ErrDamaged) {
			all = &Events{}
		} else if err != nil {
			return err
		}
		all.Events = Timeline(all.Events, convert(added, eventOf))
		err = st.Multi(Set(EventsPath, *all, version))
		if !errors.Is(err, store.ErrBadVersion) {
			return err
		}
	}
}

// Some lists the first few items and counts the rest, for a line of the timeline.
func Some[T any](items []T) string {
	const most = 6
	var words []string
	for _, item := range items[:min(len(items), most)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(words, ", ")
}
