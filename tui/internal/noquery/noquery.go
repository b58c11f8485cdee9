// Package noquery stops Bubble Tea from asking the terminal for its colours
// while packages are initialised. A terminal that does not answer would stall
// every command for five seconds, and one that does would lose the keys typed
// ahead.
//
// Bubble Tea does not ask when TERM is "dumb". Go initialises the packages that
// are ready in the order of their paths, so this one, which waits for syscall
// alone, runs before os and so before anything that could ask. It must import
// nothing more.
package noquery

import "syscall"

var term, hadTerm = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it from the init of a package that imports Bubble Tea.
func Restore() {
	if hadTerm {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
