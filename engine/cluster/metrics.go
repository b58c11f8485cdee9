package cluster

import (
	"time"

	"stormtui/engine/topology"
)

// Metrics is what a topology has done since it was submitted. Counts only
// grow; rates are the difference between two Metrics.
type Metrics struct {
	At     time.Time     `json:"at"`
	Uptime time.Duration `json:"uptime"`
	// Sampled is set when the counts are Storm's estimates.
	Sampled bool `json:"sampled,omitempty"`
	// Finished is set once the input has ended, or been drained, and all is flushed.
	Finished bool `json:"finished,omitempty"`
	// FinishedAfter is the Uptime at which that happened.
	FinishedAfter time.Duration `json:"finished_after,omitempty"`
	Verdict
	// Restarts counts workers that died, and Failure is set when output was lost.
	Restarts int    `json:"restarts,omitempty"`
	Failure  string `json:"failure,omitempty"`
	// Components are in the order of their first task, system ones included.
	Components []ComponentMetrics `json:"components"`
	Edges      []EdgeMetrics      `json:"edges"`
	// Logs are the recent lines, oldest first.
	Logs []LogLine `json:"logs,omitempty"`

	// Windows holds the figures of each Window. Only Storm keeps them.
	Windows map[Window]*Metrics `json:"-"`

	// The rest is filled as Probe asks.
	Probe  Probe     `json:"-"`
	Kept   RowKeeper `json:"-"`
	Traces []Trace   `json:"traces,omitempty"`
}

// Window is a span of time, up to now, that Storm keeps figures for.
type Window string

// The windows.
const (
	TenMinutes Window = "10m"
	ThreeHours Window = "3h"
	OneDay     Window = "1d"
	AllTime    Window = "all"
)

// Windows lists them, the shortest first.
var Windows = []Window{TenMinutes, ThreeHours, OneDay, AllTime}

// Over returns m with the counts and latencies of a window, or m itself if it has none such.
func (m *Metrics) Over(w Window) *Metrics {
	if m == nil || m.Windows[w] == nil {
		return m
	}
	over := *m
	over.Components = m.Windows[w].Components
	over.Edges = m.Windows[w].Edges
	return &over
}

// Component returns the metrics of a component, or nil.
func (m *Metrics) Component(id string) *ComponentMetrics {
	for i := range m.Components {
		if m.Components[i].ID == id {
			return &m.Components[i]
		}
	}
	return nil
}

// Counts are the figures of a task, or of a component's tasks together.
type Counts struct {
	Emitted  int64 `json:"emitted"`
	Executed int64 `json:"executed"`
	Acked    int64 `json:"acked"`
	Failed   int64 `json:"failed"`
	// TimedOut is the part of a spout's Failed that nobody failed.
	TimedOut int64 `json:"timed_out,omitempty"`
	// Mean and P99 are a bolt's execute latency, or a spout's complete latency.
	Mean time.Duration `json:"mean"`
	P99  time.Duration `json:"p99"`
	// Only Storm gives these two: the copies sent, and the mean time from a bolt's
	// taking a tuple to its ack.
	Transferred int64         `json:"transferred,omitempty"`
	Process     time.Duration `json:"process,omitempty"`
	// Capacity is the recent share of time spent executing; a component has
	// that of its busiest executor.
	Capacity float64 `json:"capacity"`
	// Queued of QueueSize tuples wait; a component has its fullest queue's.
	Queued    int `json:"queued"`
	QueueSize int `json:"queue_size"`
	// Pending of MaxPending trees are open; MaxPending is 0 without a cap.
	Pending    int `json:"pending,omitempty"`
	MaxPending int `json:"max_pending,omitempty"`
	// Doing is a spout's state in words, such as "waiting: 200 of 200 pending".
	Doing string `json:"doing,omitempty"`
}

// ComponentMetrics are a component's figures.
type ComponentMetrics struct {
	ID   string        `json:"id"`
	Type topology.Role `json:"type"`
	Counts
	// Streams divides Emitted by stream. Only Storm gives it.
	Streams map[string]int64 `json:"streams,omitempty"`
	// Counters holds rejected, late, replayed and given_up, where not zero.
	Counters map[string]int64 `json:"counters,omitempty"`
	Fault    Fault            `json:"fault,omitzero"`
	Tasks    []TaskMetrics    `json:"tasks"`
	// Partitions are those of a spout that reads a broker.
	Partitions []Partition `json:"partitions,omitempty"`
}

// NoOffset stands for an offset that there is none of, or that is not known.
const NoOffset = -1

// Partition is how far a spout has got in one partition of a topic.
type Partition struct {
	Name string `json:"name"`
	// End is one past its last offset, Position is where reading goes on, and Commit is the group's.
	End      int64 `json:"end"`
	Position int64 `json:"position"`
	Commit   int64 `json:"commit"`
	// Lag is the offsets from Commit to End, or with no commit those not yet done.
	Lag int64 `json:"lag"`
	// Blocking is the oldest offset that is not yet acked, and Failures how often it has failed.
	Blocking int64 `json:"blocking"`
	Failures int64 `json:"failures,omitempty"`
}

// TaskMetrics are a task's figures. Storm gives an executor's under its first task.
type TaskMetrics struct {
	Task int `json:"task"`
	Counts
}

// Edge is one subscription.
type Edge struct {
	From   string `json:"from"`
	Stream string `json:"stream"`
	To     string `json:"to"`
}

// EdgeMetrics counts the copies sent along an edge.
type EdgeMetrics struct {
	Edge
	Transferred int64 `json:"transferred"`
}

// LogLine is something that a task, a hook or a child process said.
type LogLine struct {
	At        time.Time `json:"at"`
	Level     string    `json:"level"`
	Component string    `json:"component,omitempty"`
	Task      int       `json:"task,omitempty"`
	Text      string    `json:"text"`
}
