package guard

import (
	"strings"
	"testing"
)

func explode() { panic("boom") }

func TestAPanicReachesTheHandlerWithItsStack(t *testing.T) {
	heard := make(chan error)
	defer Handle(func(err error) { heard <- err })()
	Go(explode)
	if text := (<-heard).Error(); !strings.Contains(text, "panic: boom") || !strings.Contains(text, "guard.explode") {
		t.Errorf("the handler heard %q", text)
	}
}

func TestUndoRestoresTheHandlerBefore(t *testing.T) {
	var heard []string
	undoOuter := Handle(func(error) { heard = append(heard, "outer") })
	undoInner := Handle(func(error) { heard = append(heard, "inner") })
	Run(func() {})
	Run(explode)
	undoInner()
	Run(explode)
	undoOuter()
	defer func() {
		if cause := recover(); cause != "boom" || strings.Join(heard, " ") != "inner outer" {
			t.Errorf("handlers heard %v, and with none the caller got %v", heard, cause)
		}
	}()
	Run(explode)
}
