package kinds

import (
	"os"
	"path/filepath"
	"slices"

	"stormtui/engine/topology"
)

// Effect is what a component or a hook does outside its topology.
type Effect struct {
	// Component is empty for a hook.
	Component string
	Kind      string
	// Program is the command that it runs; for a hook, the first.
	Program []string
	// Path is the file or glob that it reads or writes, absolute, or "-".
	Path string
	// Reads are the files that Path matches now, and Writes is Path if it writes a file.
	Reads  []string
	Writes string
	// OnWorkers is set when Path is on Storm's workers.
	Stdin, Stdout, OnWorkers bool
}

var plainCatalog, _ = New(nil) // only a registry can be refused

// Effects lists every component and hook of a kind that runs programs or
// touches files, whether or not its settings are valid. Paths start from dir.
func Effects(t *topology.Topology, dir string) []Effect {
	var effects []Effect
	add := func(c *topology.Component, role topology.Role) {
		if k := plainCatalog.find(c.Kind, role); k != nil && slices.Contains([]string{"file", "write", "shell", "exec"}, k.Name) {
			e := k.read(&reader{kind: k, component: c, dir: dir}).effect
			e.Component, e.Kind = c.ID, k.Name
			effects = append(effects, e)
		}
	}
	for role, c := range t.Components() {
		add(c, role)
	}
	for _, h := range t.Hooks {
		add(hookComponent(h), "")
	}
	return effects
}

// checkFiles reports components that get in each other's way over a file.
func checkFiles(filers []*reader) {
	var inputs []*reader
	writers := map[string]*reader{}
	for _, r := range filers {
		if r.kind.Role != topology.Spout {
			continue
		}
		if i := slices.IndexFunc(inputs, func(other *reader) bool { return other.effect.Stdin }); i >= 0 && r.effect.Stdin {
			r.report(topology.Error, codeFileShared, r.at("path"), "%s and %s both read standard input", inputs[i].subject(), r.subject()).
				hint("read it once, and let several bolts subscribe")
		}
		inputs = append(inputs, r)
	}
	for _, w := range filers {
		if w.effect.Writes == "" {
			continue
		}
		existing, _ := os.Stat(w.effect.Writes) // nil if it is yet to be made
		if i := slices.IndexFunc(inputs, func(r *reader) bool { return r.effect.covers(w.effect.Writes, existing) }); i >= 0 {
			w.report(topology.Error, codeWritesOwnInput, w.at("path"), "%s writes to %s, which %s reads as its input", w.subject(), w.text("path"), inputs[i].subject()).
				hint("write to another file: this one would be emptied, or read back without end")
		}
		if first := writers[w.effect.Writes]; first != nil && (existing == nil || existing.Mode().IsRegular()) {
			w.report(topology.Warning, codeFileShared, w.at("path"), "%s and %s both write to %s, so their rows will mix", first.subject(), w.subject(), w.text("path")).
				hint("give each its own file, or let one bolt take both inputs")
		}
		writers[w.effect.Writes] = w
	}
}

// covers reports whether e reads path, by that name or through a link.
func (e Effect) covers(path string, existing os.FileInfo) bool {
	if existing != nil && !existing.Mode().IsRegular() {
		return false
	}
	if matched, _ := filepath.Match(e.Path, path); matched || e.Path == path {
		return true
	}
	return existing != nil && slices.ContainsFunc(e.Reads, func(read string) bool {
		info, err := os.Stat(read)
		return err == nil && os.SameFile(info, existing)
	})
}
