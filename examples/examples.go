// Package examples holds the topologies that ship in the binary. It serves the
// application and is not a stable API.
package examples

import (
	"embed"
	"io/fs"
	"slices"
)

//go:embed wordcount error-rate top-songs join stateful python sketch
var files embed.FS

// Example is a topology with its data.
type Example struct {
	Name string
	// About is one line for a list.
	About string
}

// List returns the examples, the simplest first.
func List() []Example {
	return []Example{
		{"wordcount", "split lines into words and count them: shuffle and fields groupings"},
		{"error-rate", "error rate per URL per minute from an nginx access log, in event time"},
		{"top-songs", "the three most played songs in sliding windows, from a CSV file"},
		{"join", "orders joined with their payments, and the unpaid ones found"},
		{"stateful", "a vote count that is checkpointed, and survives a killed worker"},
		{"python", "a bolt in Python that speaks multilang; needs python3"},
		{"sketch", "a design tried out in models alone: cost, failures and a bottleneck"},
	}
}

// FS returns an example's folder, in which its topology is NAME.yaml.
func FS(name string) (fs.FS, bool) {
	if !slices.ContainsFunc(List(), func(e Example) bool { return e.Name == name }) {
		return nil, false
	}
	folder, err := fs.Sub(files, name)
	return folder, err == nil
}
