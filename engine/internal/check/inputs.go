package check

import (
	"fmt"
	"slices"
	"strconv"

	"stormtui/engine/document"
	"stormtui/engine/internal/near"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// maxGuesses keeps a file full of wrong ids from taking quadratic time.
const maxGuesses = 20

// checkInputs checks a component's subscriptions, and records those in force.
func (c *checker) checkInputs(n *node) {
	if len(n.Inputs) > 0 && n.role != topology.Bolt {
		c.report(spoutHasInputs, n, n.path("inputs"), "the %s %s has inputs, from %s, but only a bolt can subscribe", roleWord(n.role), n.name(),
			listed(n.Inputs, func(in topology.Input) string { return plain(in.From) })).
			hint("make it a bolt, or drop its inputs").fix("drop its inputs", document.Delete(n.path("inputs")))
		return
	}
	last := map[[2]string]int{}
	for i, in := range n.Inputs {
		last[[2]string{in.From, in.Stream}] = i
	}
	for i := range n.Inputs {
		e := edge{&n.Inputs[i], c.byID[n.Inputs[i].From], n, i}
		if winner := last[[2]string{e.From, e.Stream}]; winner != i {
			c.report(duplicateInput, n, e.path(), "%s subscribes to stream %q of %s twice: the later %s grouping replaces this %s one",
				n.name(), e.Stream, plain(e.From), n.Inputs[winner].Grouping, e.Grouping).
				hint("a bolt has one grouping for each stream; keep one").fix("drop this input", document.Delete(e.path()))
			continue
		}
		n.inputs = append(n.inputs, e)
		c.checkGrouping(e)
		if stream, ok := c.findStream(e); ok {
			c.checkKey(e, stream)
			c.checkDirect(e, stream)
		}
	}
}

func setGrouping(e edge, g topology.Grouping) document.Edit {
	return document.Set(e.path("grouping"), topology.String(string(g)))
}

// checkGrouping checks what needs no knowledge of the source.
func (c *checker) checkGrouping(e edge) {
	n := e.to
	if written := e.written(); written.Implied && e.Grouping != topology.Shuffle {
		if len(written.Fields) > 0 && !slices.Equal(written.Fields, e.Fields) {
			c.report(fieldsIgnored, n, e.path("fields"), "%s names the fields %s, but no grouping, so it reads %s by its own key", n.name(), listed(written.Fields, plain), plain(e.From)).
				hint("say grouping: fields, or drop the fields").fix("use fields grouping", setGrouping(e, topology.Fields))
		}
		return
	}
	for _, i := range repeats(e.Fields) {
		path := e.path("fields", strconv.Itoa(i))
		c.report(duplicateField, n, path, "%s groups %s on the field %q twice", n.name(), plain(e.From), e.Fields[i]).
			hint("name each of the key's fields once").fix("drop the repeat", document.Delete(path))
	}
	if e.Grouping == topology.LocalFirst && c.applies(groupingMissing) {
		c.report(groupingMissing, n, e.path("grouping"), "%s reads %s by %s, a grouping that JStorm has and Storm lacks", n.name(), plain(e.From), e.Grouping).
			hint("%s is the nearest", topology.LocalOrShuffle).fix("use "+string(topology.LocalOrShuffle), setGrouping(e, topology.LocalOrShuffle))
	}
	switch keyed := e.Grouping.Keyed(); {
	case keyed && len(e.Fields) == 0:
		f := c.report(fieldsEmpty, n, e.path("grouping"), "%s reads %s by %s grouping with no fields, so every tuple has the same key, as with global",
			n.name(), plain(e.From), e.Grouping).hint("name the key under fields")
		if fields := e.fieldsOffered(); len(fields) == 1 {
			f.fix(fmt.Sprintf("group on %q", fields[0]), document.Set(e.path("fields"), topology.Strings(fields...)))
		} else if len(fields) > 1 {
			f.hint("name the key under fields; %s emits: %s", plain(e.From), listed(fields, plain))
		}
	case !keyed && len(e.Fields) > 0 && e.Grouping != topology.Custom:
		c.report(fieldsIgnored, n, e.path("fields"), "%s names the fields %s, but reads %s by %s grouping, which takes no key",
			n.name(), listed(e.Fields, plain), plain(e.From), e.Grouping).
			hint("say grouping: fields, or drop the fields").fix("use fields grouping", setGrouping(e, topology.Fields))
	}
}

// fieldsOffered returns the fields of the stream that e reads, if they are known.
func (e edge) fieldsOffered() []string {
	if e.from == nil || e.from.UnknownOutputs {
		return nil
	}
	s, _ := e.from.Output(e.Stream)
	return s.Fields
}

// findStream returns the stream that e reads, if that exists and can be known.
func (c *checker) findStream(e edge) (topology.Stream, bool) {
	if e.from != nil && (e.from.sharesID || e.from.UnknownOutputs) {
		return topology.Stream{}, false
	}
	var source *topology.Component
	if e.from != nil {
		source = e.from.Component
	} else {
		source = c.systemComponent(e.From)
		e.to.readsOutside = true
	}
	if source == nil {
		c.reportUnknownComponent(e)
		return topology.Stream{}, false
	}
	if s, ok := source.Output(e.Stream); ok {
		return s, true
	}
	if rules.Reserved(e.Stream) {
		if s, ok := c.systemComponent(e.From).Output(e.Stream); ok {
			return s, true
		}
	}
	c.reportUnknownStream(e, source)
	return topology.Stream{}, false
}

// systemComponent returns a component with the streams that nimbus gives it, or nil.
func (c *checker) systemComponent(id string) *topology.Component {
	if !rules.Reserved(id) && c.byID[id] == nil {
		return nil
	}
	if c.system == nil {
		c.system = map[string]*topology.Component{}
		system, _ := c.Rules.SystemTopology(c.resolved, c.conf, c.local)
		for _, component := range system.Components() {
			c.system[component.ID] = component
		}
	}
	return c.system[id]
}

func (c *checker) reportUnknownComponent(e edge) {
	n := e.to
	f := c.report(unknownComponent, n, e.path("from"), "%s reads from %q, but no component has that id", n.name(), e.From).
		hint("the components are: %s", listed(c.nodes, (*node).name))
	if meant := c.meantSource(e); meant != nil {
		meant.markRead(e.Stream)
		f.hint("did you mean %s?", meant.name()).fix(fmt.Sprintf("read from %q", meant.ID), document.Set(e.path("from"), topology.String(meant.ID)))
	}
}

// meantSource guesses at a misspelt id or else, as after a rename, at the only
// component whose stream of that name nobody reads.
func (c *checker) meantSource(e edge) *node {
	c.guesses++
	if c.guesses > maxGuesses {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n == e.to })
	if id, ok := near.Nearest(e.From, names(others, func(n *node) string { return n.ID })); ok {
		return c.byID[id]
	}
	downstream := map[*node]bool{}
	flood(downstream, e.to)
	unread := slices.DeleteFunc(others, func(n *node) bool {
		_, has := n.Output(e.Stream)
		return !has || downstream[n] || slices.ContainsFunc(n.readers, func(r edge) bool { return r.Stream == e.Stream })
	})
	if len(unread) != 1 {
		return nil
	}
	return unread[0]
}

func (c *checker) reportUnknownStream(e edge, source *topology.Component) {
	n, from := e.to, plain(e.From)
	if len(source.Outputs) == 0 {
		f := c.report(unknownStream, n, e.path("stream"), "%s reads stream %q of %s, but %s has no outputs", n.name(), e.Stream, from, from).
			hint("declare the stream under the outputs of %s, or read from a component that emits", from)
		if e.from != nil && e.from.isPlainModel() {
			fields := e.Fields
			if len(fields) == 0 {
				fields = []string{"value"}
			}
			f.fix(fmt.Sprintf("declare %q on %s", e.Stream, from), document.Set(e.from.path("outputs", e.Stream), topology.Strings(fields...)))
		}
		return
	}
	f := c.report(unknownStream, n, e.path("stream"), "%s reads stream %q of %s, but %s declares only: %s",
		n.name(), e.Stream, from, from, listed(source.Outputs, func(s topology.Stream) string { return plain(s.ID) })).hint("name one of those as the input's stream")
	if e.Stream == topology.DefaultStream {
		f.hint("an input that names no stream reads %q; name one of those", e.Stream)
	}
	if meant, ok := choose(e.Stream, names(source.Outputs, streamID)); ok {
		f.fix(fmt.Sprintf("read %q", meant), document.Set(e.path("stream"), topology.String(meant)))
	}
	if e.from != nil {
		e.from.markAllRead() // one of them was meant
	}
}

func (c *checker) checkKey(e edge, stream topology.Stream) {
	// An implied key is the kind's, which reports what is wrong with it.
	if !e.Grouping.Keyed() || e.written().Implied {
		return
	}
	for i, field := range e.Fields {
		if _, found := topology.Locate(stream.Fields, field); found {
			continue
		}
		offer := "has no fields"
		if len(stream.Fields) > 0 {
			offer = "has only: " + listed(stream.Fields, plain)
		}
		f := c.report(unknownField, e.to, e.path("fields", strconv.Itoa(i)), "%s groups on %q, but stream %q of %s %s",
			e.to.name(), field, e.Stream, plain(e.From), offer).hint("the key of a %s grouping must be among the stream's fields", e.Grouping)
		if sibling, ok := e.siblingWith(field); ok {
			f.hint("%q is a field of its stream %q: read that one, or change the key of the %s grouping", field, sibling, e.Grouping)
		} else if meant, ok := choose(field, stream.Fields); ok && !slices.Contains(e.Fields, meant) {
			f.fix(fmt.Sprintf("use %q", meant), document.Set(f.Path, topology.String(meant)))
		}
	}
}

func (e edge) siblingWith(field string) (stream string, ok bool) {
	if e.from != nil {
		for _, s := range e.from.Outputs {
			if slices.Contains(s.Fields, field) {
				return s.ID, true
			}
		}
	}
	return "", false
}

func (c *checker) checkDirect(e edge, stream topology.Stream) {
	if stream.Direct == (e.Grouping == topology.Direct) {
		return
	}
	n, from := e.to, plain(e.From)
	if stream.Direct {
		c.report(directMismatch, n, e.path("grouping"), "stream %q of %s is direct, but %s reads it by %s grouping, so a direct emit to it fails",
			e.Stream, from, n.name(), e.Grouping).hint("use direct grouping, or drop the stream's direct flag").
			fix("use direct grouping", setGrouping(e, topology.Direct), document.Delete(e.path("fields")))
		return
	}
	f := c.report(directMismatch, n, e.path("grouping"), "%s reads stream %q of %s by direct grouping, but the stream is not direct, so a plain emit on it fails",
		n.name(), e.Stream, from).hint("declare the stream with direct: true, or use another grouping")
	if e.from == nil || !e.from.declares(e.Stream) || len(e.from.readers) > 1 {
		f.fix("use shuffle grouping", setGrouping(e, topology.Shuffle))
		return
	}
	declared := topology.Map{{Key: "fields", Value: topology.Strings(stream.Fields...)}, {Key: "direct", Value: topology.Bool(true)}}
	f.fix("declare the stream direct", document.Set(e.from.path("outputs", e.Stream), topology.Object(declared)))
}
