package java

import (
	"fmt"

	"stormtui/engine/component"
)

// Hook describes the java hook.
func Hook() component.Kind {
	return component.Kind{
		Name: javaName, Role: component.HookRole, Help: "a Java hook, kept for Flux and skipped here", Touches: component.Nothing,
		Takes: append(javaSettings(), component.Setting{Name: "id", Type: component.Text, Help: "its id in a Flux file"}),
		Plan: func(r *component.Reader) component.Plan {
			class := r.Text("class")
			return component.Plan{
				Storm:   component.Deployment{As: component.JavaClass, Class: class},
				NewHook: func() component.Hook { return skippedHook(class) },
			}
		},
	}
}

type skippedHook string

func (class skippedHook) Start(w component.Worker) error {
	w.Log.Warn(fmt.Sprintf("hook %s is skipped, since Java runs only on Storm", string(class)))
	return nil
}

func (skippedHook) Shutdown() error { return nil }
