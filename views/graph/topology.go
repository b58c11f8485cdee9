package graph

import (
	"strings"

	"stormtui/engine/topology"
	"stormtui/views"
)

const widestLabel = 28

// Label returns the words on an edge: its stream unless that is the default,
// and its grouping with any key.
func Label(in topology.Input) string {
	label := string(in.Grouping)
	if in.Grouping.Keyed() {
		label += "(" + strings.Join(in.Fields, ",") + ")"
	}
	if in.Stream != topology.DefaultStream {
		label = in.Stream + ":" + label
	}
	return views.Truncate(views.Clean(label), widestLabel)
}

// ShortLabel is what matters most of Label: the stream unless that is the
// default, or else the key.
func ShortLabel(in topology.Input) string {
	const widest = 8
	label := ""
	switch {
	case in.Stream != topology.DefaultStream:
		label = in.Stream
	case in.Grouping.Keyed():
		label = "by " + strings.Join(in.Fields, ",")
	}
	return views.Truncate(views.Clean(label), widest+len("by "))
}
