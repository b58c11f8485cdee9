package document

import (
	"errors"
	"slices"
	"strconv"

	"stormtui/engine/topology"
)

// Path leads to a value by the keys of our file format, whatever the format of
// the document. A list's items go by their index: bolts, 1, inputs, 0, from.
type Path []string

// Section returns the path of the list that holds components of that role.
func Section(role topology.Role) Path { return Path{string(role) + "s"} }

// Key returns p extended by keys.
func (p Path) Key(keys ...string) Path { return slices.Concat(p, keys) }

// Index returns p extended by a list index.
func (p Path) Index(i int) Path { return p.Key(strconv.Itoa(i)) }

// Within reports whether p is parent or lies under it.
func (p Path) Within(parent Path) bool {
	return len(p) >= len(parent) && slices.Equal(p[:len(parent)], parent)
}

// Op is a kind of edit.
type Op uint8

// The edits.
const (
	// OpSet writes a value, and the maps above it that are missing.
	OpSet Op = iota
	// OpDelete removes a key or an item. A missing one is no error.
	OpDelete
	// OpAppend adds an item to a list, which it makes if it is missing.
	OpAppend
	// OpRenameKey changes the last key of the path and keeps its value.
	OpRenameKey
)

// Edit is one change to a document.
type Edit struct {
	Op    Op
	Path  Path
	Value topology.Value
	// Force allows replacing a value that has an Origin.
	Force bool
}

// ErrHasOrigin refuses an edit, without Force, of a value that comes from a
// placeholder or an include.
var ErrHasOrigin = errors.New("the value is not written here")

// Set returns an OpSet edit.
func Set(path Path, v topology.Value) Edit { return Edit{Op: OpSet, Path: path, Value: v} }

// Delete returns an OpDelete edit.
func Delete(path Path) Edit { return Edit{Op: OpDelete, Path: path} }

// Append returns an OpAppend edit.
func Append(list Path, v topology.Value) Edit { return Edit{Op: OpAppend, Path: list, Value: v} }

// RenameKey returns an OpRenameKey edit.
func RenameKey(path Path, to string) Edit {
	return Edit{Op: OpRenameKey, Path: path, Value: topology.String(to)}
}
