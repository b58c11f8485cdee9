package app

import "stormtui/engine/cluster"

// Flux returns where Flux files' placeholders and includes come from.
func (e *Engine) Flux() FluxSettings { return e.settings.Flux }

// WithFlux returns an engine like e that takes them from elsewhere.
func (e *Engine) WithFlux(flux FluxSettings) (*Engine, error) {
	settings := e.settings
	settings.Flux = flux
	return New(settings)
}

// Delivery returns the guarantee that overrides each file's, if any does.
func (e *Engine) Delivery() string { return e.settings.Delivery }

// Probing returns an engine like e whose clusters keep the rows and the failed trees of what they run.
func (e *Engine) Probing() *Engine {
	settings := e.settings
	settings.Probe = cluster.Probe{Rows: true, Trace: true}
	probing, _ := New(settings) // e was made from the rest
	return probing
}
