//go:build !linux

package peertest

// Isolate does nothing: only Linux has network namespaces.
func Isolate() error { return nil }
