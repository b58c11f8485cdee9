// Package wire is the Thrift code for Nimbus, generated from nimbus.thrift.
package wire

//go:generate thrift -out .. --gen go:skip_remote nimbus.thrift
//go:generate gofmt -w .
