package records

import (
	"fmt"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

// Browse returns a tree as screens show it.
func Browse(tree *store.Tree) cluster.Node { return node{tree} }

type node struct{ tree *store.Tree }

func (n node) Name() string { return n.tree.Name }

func (n node) Children() []cluster.Node {
	children := make([]cluster.Node, len(n.tree.Children))
	for i, c := range n.tree.Children {
		children[i] = node{c}
	}
	return children
}

func (n node) Stat() cluster.NodeStat {
	t := n.tree
	return cluster.NodeStat{
		Size: t.Size, Children: len(t.Children), Version: int(t.Version), Ephemeral: t.Owner != 0, Modified: t.Modified,
	}
}

func (n node) Content() string {
	if len(n.tree.Data) < n.tree.Size {
		return fmt.Sprintf("%d bytes, which only the host reads", n.tree.Size)
	}
	return Readable(n.tree.Data)
}

// Readable lays JSON out in lines, with its secrets masked. Of other data, in
// which secrets cannot be told, it gives only the size.
func Readable(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	var v topology.Value
	if err := v.UnmarshalJSON(data); err != nil {
		return fmt.Sprintf("%d bytes, not JSON", len(data))
	}
	if entries, _ := v.AsMap(); !entries.Get("sealed").IsNull() {
		v = topology.Object(entries.With("sealed", topology.String("only the host and the submitter can open this")))
	}
	return string(layOut(nil, topology.Mask("", v), 0))
}

// lineWidth is how long a list or a map may be and stay on one line.
const lineWidth = 60

func layOut(dst []byte, v topology.Value, depth int) []byte {
	items, isList := v.AsList()
	entries, isMap := v.AsMap()
	if len(items)+len(entries) == 0 || depth > 20 || depth > 0 && room(v, lineWidth) >= 0 {
		return v.AppendJSON(dst)
	}
	brackets := "[]"
	if isMap {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range len(items) + len(entries) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = newLine(dst, depth+1)
		if isList {
			dst = layOut(dst, items[i], depth+1)
			continue
		}
		dst = append(topology.String(entries[i].Key).AppendJSON(dst), ": "...)
		dst = layOut(dst, entries[i].Value, depth+1)
	}
	return append(newLine(dst, depth), brackets[1])
}

func newLine(dst []byte, depth int) []byte {
	return append(append(dst, '\n'), strings.Repeat("  ", depth)...)
}

// room returns about what is left of width after v. It stops once negative.
func room(v topology.Value, width int) int {
	items, isList := v.AsList()
	entries, isMap := v.AsMap()
	if !isList && !isMap {
		return width - len(v.String()) - 3
	}
	width -= 2
	for i := 0; i < len(items) && width >= 0; i++ {
		width = room(items[i], width)
	}
	for i := 0; i < len(entries) && width >= 0; i++ {
		width = room(entries[i].Value, width-len(entries[i].Key)-3)
	}
	return width
}
