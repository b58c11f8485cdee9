// Package document describes a topology file being edited: places in it, edits to
// it and problems with it. It serves the application and is not a stable API.
package document

import "stormtui/engine/topology"

// Format is how a document is written.
type Format string

// The formats of a document.
const (
	YAML Format = "yaml"
	JSON Format = "json"
	Flux Format = "flux"
	// Jar is the topology that a jar's main submits, shown as YAML. Its text must never be saved to its File.
	Jar Format = "jar"
)

// Document is the text of a topology file and what it means. It is immutable:
// an edit gives a new one, and undo goes back to the old one.
type Document interface {
	// File is where the text is kept; it may not exist yet.
	File() string
	Format() Format
	// Text is the bytes to save, in the file's own encoding and line ends.
	Text() []byte
	// Topology is as much as could be read, with the defaults of the file
	// format filled in and in the file's order. It is never nil.
	Topology() *topology.Topology
	// Problems are those of reading the text, with their positions. After an
	// error among them, Topology is incomplete.
	Problems() []Problem
	// Locate returns the position of path, or of its nearest written ancestor.
	Locate(path Path) Position
	// Origin names the placeholder or include that gave the value at path, or
	// returns "" when the value is written in place.
	Origin(path Path) string
	// Apply makes the edits in order, or none of them.
	Apply(edits ...Edit) (Document, error)
}

// Position is a place in a file, counted from 1.
type Position struct {
	File         string
	Line, Column int
}

// Problem is a finding with its place in the document and the way out.
type Problem struct {
	topology.Finding
	Path Path `json:"-"`
	// Fix is nil unless there is one obvious remedy.
	Fix *Fix `json:"-"`
}

// Fix is a remedy that takes one key.
type Fix struct {
	Label string
	Edits []Edit
}
