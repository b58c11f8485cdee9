// Package limits holds the sizes past which input is refused. Each is well
// above real use; docs/limits.md states them.
package limits

// The limits.
const (
	// FileBytes bounds a topology, conf, Flux, properties or test file.
	FileBytes = 8 << 20
	// Nesting bounds lists and maps inside one another.
	Nesting = 100
	// Nodes bounds the values of a file once its aliases are expanded.
	Nodes = 1_000_000
	// Includes bounds the Flux includes and conf files of a topology.
	Includes = 100
	// NameBytes bounds a topology's name, which with the rest of its id names a folder.
	NameBytes = 200
	// Components bounds the spouts and bolts of a topology.
	Components = 10_000
	// Tasks bounds the tasks of a topology.
	Tasks = 200_000
	// Slots bounds the slots of a cluster that we host.
	Slots = 20_000
	// LineBytes bounds a line or record that a file spout reads.
	LineBytes = 16 << 20
	// ReadAheadBytes bounds how much of a file spout's input is read ahead for its keys and types.
	ReadAheadBytes = 1 << 30
	// Digits bounds an integer in a tuple.
	Digits = 1000
	// ExpressionSteps bounds the work of one expression on one tuple.
	ExpressionSteps = 2_000_000
	// MultilangBytes bounds one multilang message.
	MultilangBytes = 16 << 20
	// ArchiveBytes bounds a topology's resources, unpacked.
	ArchiveBytes = 256 << 20
	// ArchiveFiles bounds the files among a topology's resources.
	ArchiveFiles = 50_000
	// SharedCodeBytes bounds a topology's packed code in ZooKeeper.
	SharedCodeBytes = 16 << 20
	// SharedStateBytes bounds a topology's checkpoint in ZooKeeper, once it is compressed.
	SharedStateBytes = 32 << 20
)
