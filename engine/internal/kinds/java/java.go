// Package java holds the kinds that are Java classes.
package java

import (
	"fmt"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/model"
)

const javaName = "java"

func javaSettings() []component.Setting {
	return []component.Setting{
		{Name: "class", Type: component.Text, Required: true, Help: "the full name of the Java class", Example: "com.example.Scorer"},
		{Name: "args", Type: component.List, Help: "the constructor's arguments", Example: "[10, fast]"},
		{Name: "factory", Type: component.Text, Help: "a static method that makes it (Flux only)"},
		{Name: "factory_args", Type: component.List, Help: "that method's arguments (Flux only)"},
		{Name: "properties", Type: component.Anything, Help: "setters to call (Flux only)"},
		{Name: "config_methods", Type: component.Anything, Help: "other methods to call (Flux only)"},
	}
}

// Spout describes the java spout.
func Spout() component.Kind { return modelledBy(model.Spout()) }

// Bolt describes the java bolt.
func Bolt() component.Kind { return modelledBy(model.Bolt()) }

// modelledBy describes a class that Storm runs, and that a model stands in for elsewhere.
func modelledBy(standIn component.Kind) component.Kind {
	k := standIn
	k.Name = javaName
	k.Help = "a Java class: real on Storm, elsewhere a model"
	k.Emits = "as declared, else unknown"
	k.Takes = slices.Concat(javaSettings(), standIn.Takes)
	k.Plan = func(r *component.Reader) component.Plan {
		class := r.Text("class")
		label := fmt.Sprintf("a model stands in for %s: its values are made up, since Java runs only on Storm", class)
		b := standIn.Plan(r)
		return component.Plan{
			UnknownFields: len(r.Component.Outputs) == 0,
			Model:         true,
			Storm:         component.Deployment{As: component.JavaClass, Class: class},
			NewSpout:      func() component.Spout { return javaSpout{b.NewSpout(), label} },
			NewBolt:       func() component.Bolt { return javaBolt{b.NewBolt().(component.StatefulBolt), label} },
		}
	}
	return k
}

type javaSpout struct {
	component.Spout
	label string
}

func (j javaSpout) Open(ctx component.Context, out *component.SpoutCollector) error {
	logOnce(ctx, j.label)
	return j.Spout.Open(ctx, out)
}

type javaBolt struct {
	component.StatefulBolt
	label string
}

func (j javaBolt) Prepare(ctx component.Context, out *component.Collector) error {
	logOnce(ctx, j.label)
	return j.StatefulBolt.Prepare(ctx, out)
}

// logOnce speaks for all of a component's tasks.
func logOnce(ctx component.Context, text string) {
	if ctx.TaskIndex() == 0 {
		ctx.Log().Warn(text)
	}
}
