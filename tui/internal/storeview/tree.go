package storeview

import (
	"strings"

	"stormtui/engine/cluster"
)

// The paths of the two trees' roots.
const (
	storeRoot = "store:"
	diskRoot  = "disk:"
)

// row is a node in view.
type row struct {
	node  cluster.Node
	path  string
	depth int
	// open is set when its children follow it.
	open bool
}

// flatten appends a node and, if it is open, all in view beneath it.
func flatten(rows []row, node cluster.Node, path string, depth int, isOpen func(path string) bool) []row {
	if node == nil {
		return rows
	}
	open := node.Stat().Children > 0 && isOpen(path)
	rows = append(rows, row{node, path, depth, open})
	if open {
		for _, child := range node.Children() {
			rows = flatten(rows, child, path+"/"+child.Name(), depth+1, isOpen)
		}
	}
	return rows
}

// shownPath is a row's path as zkCli or a shell would take it.
func (r row) shownPath() string {
	_, path, _ := strings.Cut(r.path, ":")
	switch {
	case strings.HasPrefix(r.path, diskRoot):
		return "nimbus" + path
	case path == "":
		return "/"
	}
	return path
}
