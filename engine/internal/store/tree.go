package store

import (
	"slices"
	"strings"
	"sync/atomic"
)

// Child returns the child of that name, or nil. Like Find and Names, it may be
// called on nil.
func (t *Tree) Child(name string) *Tree {
	if t == nil {
		return nil
	}
	if i, ok := t.search(name); ok {
		return t.Children[i]
	}
	return nil
}

// Find returns the node at path, which starts from t, or nil.
func (t *Tree) Find(path string) *Tree {
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			t = t.Child(name)
		}
	}
	return t
}

// Names returns the names of the children, sorted.
func (t *Tree) Names() []string {
	if t == nil {
		return nil
	}
	names := make([]string, len(t.Children))
	for i, child := range t.Children {
		names[i] = child.Name
	}
	return names
}

// Reader returns t as something to read by path.
func (t *Tree) Reader() Reader { return treeReader{t} }

type treeReader struct{ root *Tree }

func (r treeReader) find(path string) (*Tree, error) {
	if !ValidPath(path) {
		return nil, pathError(path, ErrBadPath)
	}
	t := r.root.Find(path)
	if t == nil {
		return nil, pathError(path, ErrNoNode)
	}
	return t, nil
}

func (r treeReader) Get(path string) (Node, error) {
	t, err := r.find(path)
	if err != nil {
		return Node{}, err
	}
	return t.Node, nil
}

func (r treeReader) Children(path string) ([]string, error) {
	t, err := r.find(path)
	return t.Names(), err
}

func (t *Tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.Children, name, func(c *Tree, name string) int {
		return strings.Compare(c.Name, name)
	})
}

var editions atomic.Uint64

// edit derives a tree from another. It copies each node on the way to a change
// once, however many changes pass through it.
type edit struct {
	root    *Tree
	edition uint64
}

func newEdit(root *Tree) *edit { return &edit{root, editions.Add(1)} }

func (e *edit) own(t *Tree) *Tree {
	if t.edition == e.edition {
		return t
	}
	return &Tree{t.Name, t.Node, slices.Clone(t.Children), e.edition}
}

// open returns the node at path for changing. The node must exist.
func (e *edit) open(path string) *Tree {
	e.root = e.own(e.root)
	t := e.root
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			i, _ := t.search(name)
			t.Children[i] = e.own(t.Children[i])
			t = t.Children[i]
		}
	}
	return t
}

// put sets the node at path, making it if need be. Its parent must exist.
func (e *edit) put(path string, n Node) {
	if e.root.Find(path) != nil {
		e.open(path).Node = n
		return
	}
	dir, name := split(path)
	parent := e.open(dir)
	i, _ := parent.search(name)
	parent.Children = slices.Insert(parent.Children, i, &Tree{Name: name, Node: n, edition: e.edition})
}

// remove drops the node at path, which must exist, and all under it.
func (e *edit) remove(path string) {
	dir, name := split(path)
	parent := e.open(dir)
	i, _ := parent.search(name)
	parent.Children = slices.Delete(parent.Children, i, i+1)
}
