// Package guard starts the engine's goroutines, so that a panic in any of them
// can give the terminal back before the program ends.
package guard

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

var handler atomic.Pointer[func(error)]

// Handle sends later panics to h, with their stack, until undo is called.
// Without a handler a panic ends the program as usual.
func Handle(h func(error)) (undo func()) {
	old := handler.Swap(&h)
	return func() { handler.Store(old) }
}

// Go runs f on a new goroutine.
func Go(f func()) { go Run(f) }

// Run runs f on this goroutine, for those that a library started.
func Run(f func()) {
	defer func() {
		h := handler.Load()
		if h == nil {
			return
		}
		if cause := recover(); cause != nil {
			(*h)(fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack()))
		}
	}()
	f()
}
