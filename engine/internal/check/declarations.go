package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func (c *checker) checkName() {
	name, path := c.Topology.Name, document.Path{"name"}
	if err := c.Rules.CheckName(name); err != nil {
		better := cmp.Or(strings.Trim(replaceRunes(name, func(r rune) bool { return c.Rules.CheckName("a"+string(r)) == nil }), "."), "topology")
		c.report(nameInvalid, nil, path, "%s", cluster.AsError(err, cluster.InvalidTopology).Message).
			hint(`a name of letters, digits, "-" and "_" suits every engine`).
			fix(fmt.Sprintf("name it %q", better), document.Set(path, topology.String(better)))
		return
	}
	if c.Cluster == nil {
		return
	}
	if live := c.Cluster.Topology(name); live != nil {
		c.report(nameInUse, nil, path, "a topology named %s is already on %s, and is %s", plain(name), c.Cluster.Address, live.Status).
			hint("kill it first, or use another name")
	}
}

// replaceRunes puts one "-" for each run of runes that are not allowed.
func replaceRunes(s string, allowed func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !allowed(r) }), "-")
}

func (c *checker) checkRoles() {
	spouts := document.Section(topology.Spout)
	switch {
	case len(c.nodes) == 0:
		c.report(topologyEmpty, nil, spouts, "the topology is empty: it has no spouts and no bolts").hint("add a spout")
	case len(c.spouts) == 0:
		c.report(noSpout, nil, spouts, "the topology has no spout, so no tuple ever enters it").
			hint("add a spout that feeds %s; Storm's client refuses a topology without one", c.bolts[0].name())
	}
	if len(c.nodes) > limits.Components {
		c.report(limitExceeded, nil, document.Section(topology.Bolt), "the topology has %d components, and the limit is %d", len(c.nodes), limits.Components).
			hint("split it into several topologies")
	}
}

// checkDeclaration checks what a component says of itself.
func (c *checker) checkDeclaration(n *node) {
	c.checkID(n)
	if n.Parallelism < 1 {
		c.report(parallelismInvalid, n, n.path("parallelism"), "%s has parallelism %d, so it would have no tasks", n.name(), n.Parallelism).
			hint("the parallelism hint must be 1 or more").fix("set parallelism to 1", document.Set(n.path("parallelism"), integer(1)))
	}
	if n.role == topology.StateSpout {
		c.report(stateSpout, n, n.path("id"), "%s is a state spout: it runs as a spout here, but neither Storm's builder nor JStorm's makes one", n.name()).
			hint("move it from state_spouts to spouts")
	}
	streams := n.Outputs
	if n.UnknownOutputs {
		streams = n.written.Outputs // the others are only what subscribers imply
	}
	for _, s := range streams {
		c.checkStream(n, s)
	}
	if ids := names(streams, streamID); len(ids) > 1 {
		for _, i := range repeats(ids) {
			c.report(duplicateField, n, n.path("outputs"), "%s declares the stream %q twice", n.name(), ids[i]).hint("keep one")
		}
	}
}

func streamID(s topology.Stream) string { return s.ID }

func (c *checker) checkID(n *node) {
	if first := c.byID[n.ID]; first != n {
		fresh := c.freeID(n.ID, n.index+1)
		c.report(duplicateID, n, n.path("id"), "%s is declared twice: this %s has the id of an earlier %s", n.name(), roleWord(n.role), roleWord(first.role)).
			hint("spouts and bolts share one set of ids: rename one, or give one bolt all the inputs").
			fix(fmt.Sprintf("rename this one %q", fresh), document.Set(n.path("id"), topology.String(fresh)))
		return
	}
	if n.ID == topology.CheckpointSpout && len(c.stateful) > 0 {
		c.report(duplicateID, n, n.path("id"), "%s is the id of the spout that the builder adds for the stateful %s", n.ID, c.stateful[0].name()).
			hint("rename this component")
	}
	code, message, better := c.vetID(n.ID)
	if code == nil {
		return
	}
	better = cmp.Or(better, string(n.role))
	if c.byID[better] != nil {
		better = c.freeID(better, 2)
	}
	edits := []document.Edit{document.Set(n.path("id"), topology.String(better))}
	for _, e := range n.readers {
		edits = append(edits, document.Set(e.path("from"), topology.String(better)))
	}
	c.report(code, n, n.path("id"), "the %s id %q %s", roleWord(n.role), n.ID, message).
		hint("%q would do", better).fix(fmt.Sprintf("rename it %q", better), edits...)
}

func roleWord(role topology.Role) string { return strings.ReplaceAll(string(role), "_", " ") }

func (c *checker) freeID(base string, from int) string {
	for i := max(from, 2); ; i++ {
		if id := base + "-" + strconv.Itoa(i); c.byID[id] == nil {
			return id
		}
	}
}

func idRune(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./$", r))
}

// vetID returns what is wrong with a component or stream id, and a like one that is right.
func (c *checker) vetID(id string) (code *Code, message, better string) {
	bad := strings.IndexFunc(id, func(r rune) bool { return !idRune(r) })
	better = id
	if bad >= 0 && c.applies(idChars) {
		better = replaceRunes(id, idRune)
	}
	better = strings.TrimLeft(better, "_")
	switch {
	case rules.Reserved(id):
		return idReserved, `starts with "__", which is reserved for the system's own`, better
	case !c.applies(idChars):
	case id == "":
		return idChars, "is empty", ""
	case bad >= 0:
		return idChars, fmt.Sprintf(`holds %q, but %s allows only ASCII letters, digits and "-_./$"`, string([]rune(id[bad:])[0]), c.Rules.Engine), better
	}
	return nil, "", ""
}

func (c *checker) checkStream(n *node, s topology.Stream) {
	if code, message, better := c.vetID(s.ID); code != nil {
		f := c.report(code, n, n.path("outputs", s.ID), "the stream id %q of %s %s", s.ID, n.name(), message).hint("rename the stream")
		if _, taken := n.Output(better); better != "" && !taken && n.declares(s.ID) {
			edits := []document.Edit{document.RenameKey(f.Path, better)}
			for _, e := range n.readers {
				if e.Stream == s.ID {
					edits = append(edits, document.Set(e.path("stream"), topology.String(better)))
				}
			}
			f.hint("%q would do", better).fix(fmt.Sprintf("rename it %q", better), edits...)
		}
	}
	if s.ID == topology.CheckpointStream && n.role == topology.Bolt && len(c.stateful) > 0 {
		c.report(duplicateField, n, n.path("outputs", s.ID), "%s declares the stream %s, which the builder adds for the stateful %s",
			n.name(), s.ID, c.stateful[0].name()).hint("rename the stream")
	}
	for _, i := range repeats(s.Fields) {
		f := c.report(duplicateField, n, n.path("outputs", s.ID, strconv.Itoa(i)), "stream %q of %s has the field %q twice", s.ID, n.name(), s.Fields[i]).
			hint("each field of a stream needs its own name")
		if n.declares(s.ID) {
			f.fix("drop the repeat", document.Delete(f.Path))
		}
	}
}

// repeats returns the indexes of the words that an earlier one equals.
func repeats(words []string) (indexes []int) {
	if len(words) <= 16 {
		for i, word := range words {
			if slices.Contains(words[:i], word) {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	seen := make(map[string]bool, len(words))
	for i, word := range words {
		if seen[word] {
			indexes = append(indexes, i)
		}
		seen[word] = true
	}
	return indexes
}
