package kinds

import (
	"fmt"
	"slices"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
)

const javaName = "java"

func javaSettings() []catalog.Setting {
	return []catalog.Setting{
		{Name: "class", Type: catalog.Text, Required: true, Help: "the full name of the Java class", Example: "com.example.Scorer"},
		{Name: "args", Type: catalog.List, Help: "the constructor's arguments", Example: "[10, fast]"},
		{Name: "factory", Type: catalog.Text, Help: "a static method that makes it (Flux only)"},
		{Name: "factory_args", Type: catalog.List, Help: "that method's arguments (Flux only)"},
		{Name: "properties", Type: catalog.Anything, Help: "setters to call (Flux only)"},
		{Name: "config_methods", Type: catalog.Anything, Help: "other methods to call (Flux only)"},
	}
}

// javaKind is a class that Storm runs, and that model stands in for elsewhere.
func javaKind(model *kind) *kind {
	described := model.Kind
	described.Name, described.Settings = javaName, slices.Concat(javaSettings(), model.Settings)
	described.Help, described.Outputs = "a Java class: real on Storm, elsewhere a model", "as declared, else unknown"
	return &kind{Kind: described, read: func(r *reader) blueprint {
		label := fmt.Sprintf("a model stands in for %s: its values are made up, since Java runs only on Storm", r.text("class"))
		b := model.read(r)
		return blueprint{
			opaque: len(r.component.Outputs) == 0,
			spout:  func() component.Spout { return javaSpout{b.spout(), label} },
			bolt:   func() component.Bolt { return javaBolt{b.bolt().(*modelBolt), label} },
		}
	}}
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
	*modelBolt
	label string
}

func (j javaBolt) Prepare(ctx component.Context, out *component.Collector) error {
	logOnce(ctx, j.label)
	return j.modelBolt.Prepare(ctx, out)
}

// logOnce speaks for all of a component's tasks.
func logOnce(ctx component.Context, text string) {
	if ctx.TaskIndex() == 0 {
		ctx.Log().Warn(text)
	}
}
