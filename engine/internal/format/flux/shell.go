package flux

import (
	"slices"

	"stormtui/engine/topology"
)

var wrappers = map[topology.Role]string{
	topology.Spout: "org.apache.storm.flux.wrappers.spouts.FluxShellSpout",
	topology.Bolt:  "org.apache.storm.flux.wrappers.bolts.FluxShellBolt",
}

// The config methods of the shell wrappers.
const (
	setDefaultStream = "setDefaultStream"
	setNamedStream   = "setNamedStream"
	addConfig        = "addComponentConfig"
	setEnv           = "setEnv"
	changeCWD        = "changeChildCWD"
)

// call is an item of configMethods.
type call struct {
	name string
	args []topology.Value
}

func calls(methods topology.Value) []call {
	items, _ := methods.AsList()
	list := make([]call, len(items))
	for i, item := range items {
		m, _ := item.AsMap()
		list[i].name = m.Get("name").String()
		list[i].args, _ = m.Get("args").AsList()
	}
	return list
}

// sets reports whether c is that method and, if it takes a key, for that key.
func (c call) sets(name, key string) bool {
	return c.name == name && (len(c.args) < 2 || c.args[0].String() == key)
}

// unwrap returns a shell wrapper as a shell component. One that is set up in a
// way that a shell component cannot say stays a java component.
func unwrap(java topology.Component, role topology.Role) (topology.Component, bool) {
	args, _ := java.With.Get("args").AsList()
	if java.With.Get("class").String() != wrappers[role] || len(args) == 0 || len(args) > 2 ||
		len(java.With.Without("class").Without("args").Without("config_methods")) > 0 {
		return java, false
	}
	command, ok := texts(args[0])
	c := topology.Component{
		ID: java.ID, Kind: shellKind, Parallelism: java.Parallelism,
		With: topology.Map{{Key: "command", Value: topology.Strings(command...)}},
	}
	ok = ok && (len(args) == 1 || declare(&c, topology.DefaultStream, args[1]))
	for _, method := range calls(java.With.Get("config_methods")) {
		ok = ok && configure(&c, method)
	}
	return c, ok
}

func configure(c *topology.Component, m call) bool {
	switch n := len(m.args); {
	case m.name == setDefaultStream && n == 1:
		return declare(c, topology.DefaultStream, m.args[0])
	case m.name == setNamedStream && n == 2:
		return declare(c, m.args[0].String(), m.args[1])
	case m.name == addConfig && n == 2:
		c.Conf = c.Conf.With(m.args[0].String(), m.args[1])
		return !refers(m.args[1])
	case m.name == setEnv && n == 1:
		c.With = c.With.With("env", m.args[0])
		return m.args[0].Type() == topology.MapType && !refers(m.args[0])
	default:
		return m.name == changeCWD && n == 1 && m.args[0].Equal(topology.Bool(true))
	}
}

// refers reports whether an argument names helpers.
func refers(arg topology.Value) bool {
	m, _ := arg.AsMap()
	return len(m) == 1 && (m[0].Key == "ref" || m[0].Key == "reflist")
}

func declare(c *topology.Component, id string, list topology.Value) bool {
	fields, ok := texts(list)
	c.Outputs = slices.DeleteFunc(c.Outputs, func(s topology.Stream) bool { return s.ID == id })
	c.Outputs = append(c.Outputs, topology.Stream{ID: id, Fields: fields})
	return ok
}

// wrap returns a shell component as the settings of a java one. It follows the
// config methods that it had before, if any, so that an edit changes little.
func wrap(c *topology.Component, role topology.Role, before []call) topology.Map {
	command, ok := texts(c.With.Get("command"))
	if line, isText := c.With.Get("command").AsString(); !ok && isText {
		command = []string{line}
	}
	args := []topology.Value{topology.Strings(command...)}
	had := func(name string) bool {
		return slices.ContainsFunc(before, func(m call) bool { return m.name == name })
	}
	var methods []call
	add := func(name string, args ...topology.Value) { methods = append(methods, call{name, args}) }
	for _, s := range c.Outputs {
		switch fields := topology.Strings(s.Fields...); {
		case s.ID != topology.DefaultStream:
			add(setNamedStream, topology.String(s.ID), fields)
		case had(setDefaultStream):
			add(setDefaultStream, fields)
		default:
			args = append(args, fields)
		}
	}
	for _, e := range c.Conf {
		add(addConfig, topology.String(e.Key), e.Value)
	}
	if env, _ := c.With.Get("env").AsMap(); len(env) > 0 {
		env = slices.Clone(env)
		for i := range env {
			env[i].Value = topology.String(env[i].Value.String()) // Java's map is of strings
		}
		add(setEnv, topology.Object(env))
	}
	if had(changeCWD) {
		add(changeCWD, topology.Bool(true))
	}
	with := topology.Map{{Key: "class", Value: topology.String(wrappers[role])}, {Key: "args", Value: topology.List(args...)}}
	if len(methods) > 0 {
		with = with.With("config_methods", methodList(methods, before))
	}
	return with
}

func methodList(methods, order []call) topology.Value {
	rank := func(m call) int {
		if i := slices.IndexFunc(order, func(old call) bool { return old.sets(m.name, m.args[0].String()) }); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(methods, func(a, b call) int { return rank(a) - rank(b) })
	items := make([]topology.Value, len(methods))
	for i, m := range methods {
		items[i] = topology.Object(topology.Map{{Key: "name", Value: topology.String(m.name)}, {Key: "args", Value: topology.List(m.args...)}})
	}
	return topology.List(items...)
}
