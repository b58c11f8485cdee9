package build

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/component"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// offerKey asks for the values that a setting can take. That uses the network, so nothing else does it.
const offerKey = tea.KeyCtrlL

// offeredMsg brings the values that a form asked for.
type offeredMsg struct {
	form    *form
	setting string
	values  []string
}

// withOffer gives the field of a setting that has an Offer whatever has been offered so far.
func (f *form) withOffer(s component.Setting, field widget.Field) (codec, widget.Field) {
	if !slices.Contains(f.offering, s.Name) {
		f.offering = append(f.offering, s.Name)
	}
	field.Help += " Ctrl-L asks the server which there are."
	field.Choices = widget.Choices(f.offered[s.Name]...)
	field.Many = s.Type == component.TextList
	if field.Many {
		return names, field
	}
	return plainText, field
}

// askForOffer goes by the component as the form has it now.
func (b *Screen) askForOffer(f *form) tea.Cmd {
	i := slices.IndexFunc(f.offering, func(name string) bool { return fieldKey([]string{"with", name}) == f.dialog.Focus })
	n := b.node()
	if i < 0 || n == nil {
		return nil
	}
	setting, engine, dir := f.offering[i], b.s.Engine, b.s.DocDir
	c, role := *n.Component, n.role
	return ui.Go(func(ctx context.Context) tea.Cmd {
		values, err := engine.Offer(ctx, dir, &c, role, setting)
		if err != nil {
			return ui.Fail(err)
		}
		return tea.Batch(ui.Send(offeredMsg{f, setting, values}), ui.Say("The server has "+views.Plural(len(values), "choice")+" for "+setting+"."))
	})
}
