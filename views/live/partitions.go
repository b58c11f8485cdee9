package live

import (
	"strconv"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/views"
)

// PartitionColumns are the columns of PartitionCells.
func PartitionColumns() []views.Column {
	return []views.Column{
		{Title: "partition"}, {Title: "end", Right: true}, {Title: "position", Right: true},
		{Title: "commit", Right: true}, {Title: "lag", Right: true}, {Title: "blocked by", Flex: true},
	}
}

// PartitionCells is a row for one of a spout's partitions. Offsets have no commas, so that they can be pasted.
func PartitionCells(t *themes.Theme, p cluster.Partition) []string {
	offset := func(n int64) string {
		if n == cluster.NoOffset {
			return t.Faint.Render("–")
		}
		return strconv.FormatInt(n, 10)
	}
	blocking := offset(p.Blocking)
	if p.Failures > 0 {
		blocking = t.Error.Render(Blocker(p))
	}
	return []string{views.Clean(p.Name), offset(p.End), offset(p.Position), offset(p.Commit), Number(t, p.Lag), blocking}
}

// Blocker names the offset that holds a partition's commit back, or is empty.
func Blocker(p cluster.Partition) string {
	if p.Blocking == cluster.NoOffset {
		return ""
	}
	text := strconv.FormatInt(p.Blocking, 10)
	if p.Failures > 0 {
		text += ", failed " + views.Plural(int(p.Failures), "time")
	}
	return text
}
