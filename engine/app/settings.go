package app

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
