package app

import (
	"fmt"

	"stormtui/engine/internal/check"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

// CheckCodes describes every finding that the checker can make.
func CheckCodes() []check.Code { return check.Codes() }

// Limits returns each stated limit: what is limited, and to how much.
func Limits() [][]string {
	count := func(n int) string {
		text := fmt.Sprint(n)
		for i := len(text) - 3; i > 0; i -= 3 {
			text = text[:i] + "," + text[i:]
		}
		return text
	}
	return [][]string{
		{"A topology, conf, Flux, properties or test file", textio.Size(limits.FileBytes)},
		{"Lists and maps inside one another", count(limits.Nesting)},
		{"Values in a file, once its aliases are expanded", count(limits.Nodes)},
		{"Flux includes, or conf files, of a topology", count(limits.Includes)},
		{"Bytes in a topology's name", count(limits.NameBytes)},
		{"Components of a topology", count(limits.Components)},
		{"Tasks of a topology", count(limits.Tasks)},
		{"Slots of a cluster that stormtui hosts", count(limits.Slots)},
		{"A line or record that a `file` spout reads", textio.Size(limits.LineBytes)},
		{"What a `file` spout [reads ahead](data.md#reading-ahead) for keys and types", textio.Size(limits.ReadAheadBytes)},
		{"Digits of an integer", count(limits.Digits)},
		{"[Steps](data.md#expressions) of an expression on one tuple", count(limits.ExpressionSteps)},
		{"A multilang message", textio.Size(limits.MultilangBytes)},
		{"A topology's resources, unpacked", textio.Size(limits.ArchiveBytes)},
		{"Files among those resources", count(limits.ArchiveFiles)},
		{"A topology's packed code in ZooKeeper", textio.Size(limits.SharedCodeBytes)},
		{"A topology's checkpoint in ZooKeeper, compressed", textio.Size(limits.SharedStateBytes)},
	}
}
