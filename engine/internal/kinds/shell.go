package kinds

import (
	"strconv"
	"strings"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

var envSetting = catalog.Setting{Name: "env", Type: catalog.Map, Help: "environment variables to add", Example: "{LANG: C.UTF-8}"}

func shellKind(role topology.Role) *kind {
	settings := []catalog.Setting{
		{Name: "command", Type: catalog.TextList, Required: true, Help: "the program and its arguments, run in the resources folder", Example: "[python3, bolt.py]"},
		envSetting,
	}
	if role == topology.Bolt {
		settings = boltSettings(settings...)
	}
	return &kind{read: readShell, Kind: catalog.Kind{
		Name: "shell", Role: role, Help: "a program in any language that speaks Storm's multilang protocol",
		Outputs: "as declared", Declared: true, Settings: settings,
	}}
}

func readShell(r *reader) blueprint {
	c := &child{argv: readCommand(r, "command"), env: readEnv(r)}
	b := blueprint{effect: Effect{Program: c.argv}}
	if r.kind.Role == topology.Spout {
		b.spout = func() component.Spout { return &shellSpout{child: c} }
		return b
	}
	s := &shellBolt{child: c, cost: r.duration("cost")}
	b.bolt = func() component.Bolt { return s }
	return b
}

// readCommand also takes one text, which it splits at spaces. No shell reads it.
func readCommand(r *reader, name string) []string {
	argv := r.texts(name)
	if text, ok := r.given(name).AsString(); ok {
		if argv = strings.Fields(text); strings.ContainsAny(text, `"'|&;<>$`) {
			r.refuse(name, nil, "no shell reads it, so write it as a list of arguments, or as [sh, -c, TEXT]")
		}
	}
	if r.has(name) && (len(argv) == 0 || argv[0] == "") && r.kind.setting(name).Required {
		r.missing(name, "it names no program")
	}
	return argv
}

func readEnv(r *reader) []string {
	entries, ok := r.value("env").AsMap()
	if !ok && r.has("env") {
		r.refuse("env", nil, "it must be a map from name to value")
	}
	return environment(entries)
}

func environment(entries topology.Map) (env []string) {
	for _, e := range entries {
		if e.Value.IsNull() {
			e.Value = topology.String("")
		}
		env = append(env, e.Key+"="+e.Value.String())
	}
	return env
}

// handshakeContext is what Storm tells a child of its place in the topology.
func handshakeContext(ctx component.Context) topology.Value {
	self, t := ctx.Component(), ctx.Topology()
	var tasks, outputs, targets, sources, sourceFields topology.Map
	for i, id := range ctx.TaskComponents() {
		tasks = append(tasks, topology.Entry{Key: strconv.Itoa(i + 1), Value: topology.String(id)})
	}
	var streams []string
	for _, s := range self.Outputs {
		streams, outputs = append(streams, s.ID), outputs.With(s.ID, topology.Strings(s.Fields...))
	}
	for _, c := range t.Components() {
		for _, in := range c.Inputs {
			if in.From == self.ID {
				targets = nest(targets, in.Stream, c.ID, groupingValue(in))
			}
		}
	}
	g := newGraph(t)
	for _, in := range self.Inputs {
		sources = nest(sources, in.From, in.Stream, groupingValue(in))
		if source := g.input(&in); source.fields != nil {
			sourceFields = nest(sourceFields, in.From, in.Stream, topology.Strings(source.fields...))
		}
	}
	return topology.Object(topology.Map{
		{Key: "taskid", Value: topology.Int(int64(ctx.TaskID()))},
		{Key: "componentid", Value: topology.String(self.ID)},
		{Key: "task->component", Value: topology.Object(tasks)},
		{Key: "streams", Value: topology.Strings(streams...)},
		{Key: "stream->outputfields", Value: topology.Object(outputs)},
		{Key: "stream->target->grouping", Value: topology.Object(targets)},
		{Key: "source->stream->grouping", Value: topology.Object(sources)},
		{Key: "source->stream->fields", Value: topology.Object(sourceFields)},
	})
}

func nest(m topology.Map, outer, inner string, v topology.Value) topology.Map {
	entries, _ := m.Get(outer).AsMap()
	return m.With(outer, topology.Object(entries.With(inner, v)))
}

// groupingValue names a grouping as Storm's Thrift union does.
func groupingValue(in topology.Input) topology.Value {
	name := strings.ToUpper(string(in.Grouping))
	switch in.Grouping {
	case topology.Fields, topology.Global:
		return topology.Object(topology.Map{{Key: "type", Value: topology.String("FIELDS")}, {Key: "fields", Value: topology.Strings(in.Fields...)}})
	case topology.Custom, topology.PartialKey:
		name = "CUSTOM_SERIALIZED"
	default:
	}
	return topology.Object(topology.Map{{Key: "type", Value: topology.String(name)}})
}
