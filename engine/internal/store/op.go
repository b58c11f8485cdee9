package store

import "errors"

// CreateOp makes a persistent node.
func CreateOp(path string, data []byte) Op { return Op{Kind: Create, Path: path, Data: data} }

// EphemeralOp makes a node that ends with the session.
func EphemeralOp(path string, data []byte) Op {
	return Op{Kind: Create, Path: path, Data: data, Ephemeral: true}
}

// SetOp replaces the data of a node that has that version.
func SetOp(path string, data []byte, version int32) Op {
	return Op{Kind: Set, Path: path, Data: data, Version: version}
}

// DeleteOp removes a node that has that version and no children.
func DeleteOp(path string, version int32) Op { return Op{Kind: Delete, Path: path, Version: version} }

// CheckOp fails its Multi unless the node exists with that version.
func CheckOp(path string, version int32) Op { return Op{Kind: Check, Path: path, Version: version} }

// checkPaths refuses the first op that names no node which it could change.
func checkPaths(ops []Op) error {
	for i, op := range ops {
		if !ValidPath(op.Path) || op.Path == "/" && (op.Kind == Create || op.Kind == Delete) {
			return &OpError{i, op.Path, ErrBadPath}
		}
	}
	return nil
}

// DeleteOps returns the ops that remove path and all under it, as t has them,
// children first. It returns none if there is no such node.
func (t *Tree) DeleteOps(path string) []Op { return appendDeletes(nil, t.Find(path), path) }

func appendDeletes(ops []Op, t *Tree, path string) []Op {
	if t == nil {
		return ops
	}
	for _, child := range t.Children {
		ops = appendDeletes(ops, child, Join(path, child.Name))
	}
	return append(ops, DeleteOp(path, AnyVersion))
}

// DeleteAll removes path and all under it, if it exists. Each request carries
// the guards, which are Check ops. A small subtree goes in one request.
func DeleteAll(s Store, path string, guards ...Op) error {
	const attempts = 8
	var err error
	for attempt := range attempts {
		ops := s.Tree().DeleteOps(path)
		if attempt > 0 || len(ops) == 0 {
			if err := s.Sync(); err != nil {
				return err
			}
			ops = s.Tree().DeleteOps(path)
		}
		err = deleteInBatches(s, guards, ops)
		blamed, ok := errors.AsType[*OpError](err)
		raced := errors.Is(err, ErrNoNode) || errors.Is(err, ErrNotEmpty)
		if !ok || !raced || blamed.Index < len(guards) {
			break
		}
	}
	return err
}

func deleteInBatches(s Store, guards, ops []Op) error {
	const batch = 1000
	for len(ops) > 0 {
		n := min(len(ops), batch)
		if err := s.Multi(append(guards[:len(guards):len(guards)], ops[:n]...)...); err != nil {
			return err
		}
		ops = ops[n:]
	}
	return nil
}
