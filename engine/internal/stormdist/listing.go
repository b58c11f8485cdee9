package stormdist

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/textio"
)

// entry is a file or a folder as it was written, so that screens can show it
// without waiting for the disk.
type entry struct {
	name     string
	size     int
	modified int64
	summary  string
	content  func() string
	children []cluster.Node
}

func (e *entry) Name() string { return e.name }

func (e *entry) Children() []cluster.Node { return e.children }

func (e *entry) Stat() cluster.NodeStat {
	return cluster.NodeStat{Size: e.size, Children: len(e.children), Modified: e.modified}
}

func (e *entry) Content() string {
	if e.content == nil {
		return ""
	}
	return e.content()
}

func jsonEntry(summary string, data []byte) *entry {
	return &entry{summary: summary, content: func() string { return records.Readable(data) }}
}

func archiveEntry(a Archive) *entry {
	summary := "no resources"
	if a.Files > 0 {
		summary = fmt.Sprintf("resources: %d, %s unpacked", a.Files, textio.Size(int(a.Size)))
	}
	lines := []string{summary}
	files, _ := entries(a.Data)
	for _, f := range files {
		if !f.Mode().IsDir() {
			lines = append(lines, fmt.Sprintf("%9d  %s", f.UncompressedSize64, f.Name))
		}
	}
	return &entry{summary: summary, content: func() string { return strings.Join(lines, "\n") }}
}

// Listing returns what this process has in the nimbus directory. It is the same
// Node until that changes.
func (d *Dir) Listing() cluster.Node {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.listing != nil {
		return d.listing
	}
	dist := &entry{name: path.Base(nimbusDist)}
	folders := map[string]*entry{inbox: {name: path.Base(inbox)}}
	for _, folder := range slices.Sorted(maps.Values(d.folders)) {
		folders[folder] = &entry{name: path.Base(folder)}
		dist.children = append(dist.children, folders[folder])
	}
	for _, rel := range slices.Sorted(maps.Keys(d.files)) {
		file, folder := *d.files[rel], folders[path.Dir(rel)]
		file.name = path.Base(rel)
		folder.children = append(folder.children, &file)
	}
	d.listing = &entry{
		name:     "nimbus",
		content:  func() string { return d.abs("nimbus") },
		children: []cluster.Node{folders[inbox], dist},
	}
	return d.listing
}
