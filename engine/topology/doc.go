// Package topology is the model of a Storm topology: its components, streams
// and groupings, the Builder that makes one, and the layers of its conf.
//
// A topology is plain data, so that it survives being written to disk and read
// back. This package is part of stormtui's stable Go API.
package topology
