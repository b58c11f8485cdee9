package account

import (
	"stormtui/engine/cluster"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/views"
)

// SourceTitle names the original that Source tells of.
func SourceTitle(s cluster.Source) string { return "In the source of " + s.Of }

// Source draws a step's call path in the original, and what that does differently.
func Source(t *themes.Theme, s cluster.Source, width int) []string {
	var lines []string
	for _, c := range s.Calls {
		branch := ""
		if c.Depth > 0 {
			branch = views.Spaces(2*c.Depth-2) + t.Muted.Render("└ ")
		}
		name, does := t.Accent.Render(c.Name), lang.Text(c.Does)
		switch whole := branch + name + "  " + does; {
		case does == "":
			lines = append(lines, views.Hang(branch, name, width)...)
		case views.Width(whole) <= width:
			lines = append(lines, whole)
		default:
			lines = append(lines, views.Hang(branch, name, width)...)
			lines = append(lines, views.Hang(views.Spaces(views.Width(branch)+2), does, width)...)
		}
	}
	if s.Differs != "" {
		lines = append(lines, views.Hang(t.Warning.Render("≠ "), lang.Text(s.Differs), width)...)
	}
	return lines
}
