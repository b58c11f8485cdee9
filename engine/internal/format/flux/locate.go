package flux

import (
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/internal/format/yamltree"
	"stormtui/engine/topology"
)

func (d *parsedFile) Locate(path document.Path) document.Position {
	at, _ := d.find(path)
	return at.sheet.filled.Locate(at.path)
}

func (d *parsedFile) Origin(path document.Path) string {
	at, isValue := d.find(path)
	if at.sheet.included {
		return at.sheet.origin()
	}
	return placeholdersAt(at.sheet.written, at.path, isValue)
}

func (s *sheet) origin() string { return "the include " + s.written.File() }

// placeholdersAt names the placeholder that gives the value at path and, if
// within is set, those that give parts of it.
func placeholdersAt(written *yamltree.Tree, path document.Path, within bool) string {
	f, depth := written.Root().Nearest(path)
	if f.Value.Kind() != yamltree.Scalar && (!within || depth < len(path)) {
		return ""
	}
	var names []string
	for n := range f.Value.Scalars() {
		names = append(names, placeholder.FindAllString(n.Text(), -1)...)
	}
	return strings.Join(slices.Compact(names), ", ")
}

// index reads a step of path as an index into a list of n.
func index(path document.Path, step, n int) (int, bool) {
	if step >= len(path) {
		return 0, false
	}
	i, err := strconv.Atoi(path[step])
	return i, err == nil && i >= 0 && i < n
}

// find returns where Flux writes what path names in our keys, or the nearest
// thing around it. isValue is set for one setting, as against a group of them.
func (d *parsedFile) find(path document.Path) (at place, isValue bool) {
	main := place{sheet: d.sheets[0]}
	if len(path) == 0 {
		return main, false
	}
	switch path[0] {
	case "name":
		return d.name, true
	case "conf":
		if len(path) > 1 && d.conf[path[1]].sheet != nil {
			return d.conf[path[1]].key(path[2:]...), true
		}
		return main.key("config").key(path[1:]...), false
	case "helpers":
		if i, ok := index(path, 1, len(d.helpers)); ok {
			return inObject(d.helpers[i], path[2:])
		}
		return main.key("components"), false
	case "hooks":
		if i, ok := index(path, 1, len(d.hooks)); ok {
			return inObject(d.hooks[i], path[min(3, len(path)):])
		}
		return main.key("workerHooks"), false
	}
	list, components := d.section(path[0])
	i, ok := index(path, 1, len(list))
	if !ok {
		return main.key(path[0]), false
	}
	if path[0] == "bolts" && len(path) > 2 && path[2] == "inputs" {
		if j, ok := index(path, 3, len(d.inputs[i])); ok {
			return inStream(d.inputs[i][j], path[4:])
		}
	}
	return inVertex(list[i], &components[i], path[2:])
}

func (d *parsedFile) section(key string) ([]place, []topology.Component) {
	switch key {
	case "spouts":
		return d.spouts, d.topology.Spouts
	case "bolts":
		return d.bolts, d.topology.Bolts
	}
	return nil, nil
}

func inObject(at place, path document.Path) (place, bool) {
	if len(path) > 0 {
		if key, ok := fluxName(objectPairs, path[0]); ok {
			return at.key(key).key(path[1:]...), true
		}
	}
	return at, false
}

func inStream(at place, path document.Path) (place, bool) {
	if len(path) == 0 {
		return at, false
	}
	grouping := at.key("grouping")
	switch path[0] {
	case "from":
		return at.key("from"), true
	case "stream":
		return grouping.key("streamId"), true
	case "grouping":
		return grouping.key("type"), true
	case "fields":
		return grouping.key("args").key(path[1:]...), true
	case "class":
		return grouping.key("customClass", "className"), true
	case "with":
		return inObject(grouping.key("customClass"), path[1:])
	}
	return at, false
}

func inVertex(at place, c *topology.Component, path document.Path) (place, bool) {
	switch {
	case len(path) == 0:
		return at, false
	case path[0] == "id" || path[0] == "parallelism":
		return at.key(path[0]), true
	case path[0] == "kind":
		return at.key("className"), false
	case len(path) == 1:
		return at, false
	}
	if own := at.key("config", path[1]); path[0] == "conf" && own.node().Exists() {
		return own.key(path[2:]...), true
	}
	if key, ok := fluxName(loadPairs, path[1]); ok && path[0] == "conf" && at.key(key).node().Exists() {
		return at.key(key), true
	}
	if c.Kind == shellKind {
		return inWrapper(at, path[0], path[1], path[2:])
	}
	if methods := at.key("configMethods"); path[0] == "with" && path[1] == "length" && methods.node().Exists() {
		return methods, false // where a Java bolt's window is set
	}
	if path[0] == "with" {
		return inObject(at, path[1:])
	}
	return at, false
}

func (p place) calls() []call { return calls(p.key("configMethods").node().Value(yamltree.Java)) }

// inWrapper finds a key of a shell component's with, conf or outputs.
func inWrapper(at place, group, key string, rest document.Path) (place, bool) {
	method := map[string]string{"conf": addConfig, "outputs": setNamedStream}[group]
	isDefault := group == "outputs" && key == topology.DefaultStream
	if group == "outputs" && len(rest) > 0 && rest[0] == "fields" {
		rest = rest[1:]
	}
	if group == "with" && key == "command" {
		return at.key("constructorArgs", "0").key(rest...), true
	}
	if group == "with" && key == "env" {
		method = setEnv
	}
	for i, m := range slices.Backward(at.calls()) {
		if m.sets(method, key) || isDefault && m.name == setDefaultStream {
			return at.key("configMethods", strconv.Itoa(i), "args", strconv.Itoa(len(m.args)-1)).key(rest...), true
		}
	}
	if isDefault {
		return at.key("constructorArgs", "1").key(rest...), true
	}
	return at, false
}
