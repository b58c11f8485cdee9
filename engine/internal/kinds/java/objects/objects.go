// Package objects reads the Java objects that a topology describes, as Flux
// would build them, without a JVM.
package objects

import (
	"fmt"
	"strconv"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Kind is the name of the java spout, bolt and hook.
const Kind = "java"

// The roles of the objects that are neither spouts, bolts nor hooks.
const (
	Helper   topology.Role = "helper"
	Grouping topology.Role = "grouping"
)

// Object is a Java object that a topology describes.
type Object struct {
	Role topology.Role
	// Component is the spout or the bolt, or the bolt whose input has the grouping.
	Component *topology.Component
	// With is its settings, and Class its class.
	With  topology.Map
	Class string

	title string
	// settings is where With is in the topology, and at where it is written in a file.
	settings *topology.Map
	at       component.Place
}

// All returns the objects of t, with the helpers first and in their order.
func All(t *topology.Topology) []Object {
	var all []Object
	add := func(role topology.Role, c *topology.Component, title string, with *topology.Map, at ...string) *Object {
		class, _ := with.Get("class").AsString()
		all = append(all, Object{Role: role, Component: c, With: *with, Class: class, title: title, settings: with, at: at})
		return &all[len(all)-1]
	}
	for i := range t.Helpers {
		add(Helper, nil, t.Helpers[i].Get("id").String(), &t.Helpers[i], "helpers", strconv.Itoa(i))
	}
	count := map[topology.Role]int{}
	for role, c := range t.Components() {
		at := component.Place{string(role) + "s", strconv.Itoa(count[role])}
		count[role]++
		if c.Kind == Kind {
			add(role, c, c.ID, &c.With, at.Key("with")...)
		}
		for i := range c.Inputs {
			if in := &c.Inputs[i]; in.Grouping == topology.Custom && in.Class != "" {
				add(Grouping, c, c.ID+"'s grouping", &in.With, at.Key("inputs", strconv.Itoa(i), "with")...).Class = in.Class
			}
		}
	}
	for i := range t.Hooks {
		if h := &t.Hooks[i]; h.Kind == Kind {
			add(component.HookRole, nil, fmt.Sprintf("hook %d", i+1), &h.With, "hooks", strconv.Itoa(i), "with")
		}
	}
	return all
}

// Replace changes the object's settings in its topology.
func (o Object) Replace(with topology.Map) { *o.settings = with }

// Problem returns an error at keys under the object's settings. Its place starts
// from the top of the topology.
func (o Object) Problem(code, message string, keys ...string) *component.Problem {
	p := &component.Problem{At: o.at.Key(keys...)}
	if o.Role == Grouping && len(keys) == 1 && keys[0] == "class" {
		p.At = o.at[:len(o.at)-1].Key("class")
	}
	p.Severity, p.Code, p.Message = topology.Error, code, o.title+" "+message
	if o.Component != nil {
		p.Component = o.Component.ID
	}
	return p
}

// Items returns the items of a list, and nil for any other value.
func Items(v topology.Value) []topology.Value {
	list, _ := v.AsList()
	return list
}

// Texts returns the items of a list as text. It is never nil.
func Texts(v topology.Value) []string {
	texts := []string{}
	for _, item := range Items(v) {
		texts = append(texts, item.String())
	}
	return texts
}

// Entries returns the entries of a map, and nil for any other value.
func Entries(v topology.Value) topology.Map {
	m, _ := v.AsMap()
	return m
}
