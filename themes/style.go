package themes

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

// Reset ends a style.
const Reset = "\x1b[0m"

// Style is an escape sequence worked out once, so that using it is a
// concatenation. The zero Style changes nothing. Styles are comparable.
type Style struct {
	open    string
	reverse bool
}

// Render returns plain text in this style.
func (s Style) Render(text string) string {
	if s.open == "" || text == "" {
		return text
	}
	return s.open + text + Reset
}

// Open returns the sequence that starts the style, for those who write runs
// themselves and end them with Reset. It is empty for the zero Style.
func (s Style) Open() string { return s.open }

// With returns s with over laid on top.
func (s Style) With(over Style) Style { return Style{s.open + over.open, s.reverse || over.reverse} }

// Over lays s under text that has styles of its own, whose resets would end it.
func (s Style) Over(text string) string {
	if s.reverse {
		// Reversed, each inner colour would become a patch of background.
		return s.Render(ansi.Strip(text))
	}
	return s.Render(strings.ReplaceAll(text, Reset, Reset+s.open))
}

// compile reads a style such as "bold #ffaa00 on 236".
func compile(r *lipgloss.Renderer, spec string, coloured bool) (Style, error) {
	style, background := r.NewStyle(), false
	for word := range strings.FieldsSeq(strings.ToLower(spec)) {
		switch word {
		case "plain":
		case "bold":
			style = style.Bold(true)
		case "faint":
			style = style.Faint(true)
		case "italic":
			style = style.Italic(true)
		case "underline":
			style = style.Underline(true)
		case "reverse":
			style = style.Reverse(true)
		case "on":
			background = true
		default:
			c, err := parseColour(word)
			switch {
			case err != nil:
				return Style{}, err
			case !coloured:
			case background:
				style = style.Background(c)
			default:
				style = style.Foreground(c)
			}
		}
	}
	open, _, _ := strings.Cut(style.Render("x"), "x")
	return Style{open, style.GetReverse()}, nil
}

var (
	hexColour   = regexp.MustCompile(`^#([0-9a-f]{3}){1,2}$`)
	colourNames = []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
)

func parseColour(word string) (lipgloss.Color, error) {
	if n, err := strconv.ParseUint(word, 10, 8); err == nil {
		return lipgloss.Color(strconv.Itoa(int(n))), nil
	}
	if hexColour.MatchString(word) {
		return lipgloss.Color(word), nil
	}
	for i, name := range colourNames {
		switch word {
		case name:
			return lipgloss.Color(strconv.Itoa(i)), nil
		case "bright-" + name:
			return lipgloss.Color(strconv.Itoa(i + 8)), nil
		}
	}
	return "", fmt.Errorf("%q is neither a colour (#rrggbb, 0 to 255, red, bright-red) nor one of bold, faint, italic, underline, reverse, plain, on", word)
}
