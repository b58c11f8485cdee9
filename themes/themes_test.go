package themes

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestEveryBuiltInShowsTheSelectionOnEveryTerminal(t *testing.T) {
	colour := regexp.MustCompile(`[\[;](3|4|9|10)\d[;m]`)
	for _, name := range builtIn {
		for colours := range NoColours + 1 {
			for _, light := range []bool{false, true} {
				theme, err := Load(name, "", Terminal{Colours: colours, Light: light})
				if err != nil {
					t.Fatal(err)
				}
				if theme.Selected.open == "" || theme.Cursor.open == "" || theme.Tab.open == "" {
					t.Errorf("%s at depth %d hides the selection, the cursor or the tab", name, colours)
				}
				for role, style := range theme.roles() {
					if (colours == NoColours || name == Colourless) && colour.MatchString(style.open) {
						t.Errorf("%s at depth %d colours %s: %q", name, colours, role, style.open)
					}
				}
				if theme.Text.open != "" {
					t.Errorf("%s paints plain text", name)
				}
			}
		}
	}
}

func TestOverSurvivesInnerResets(t *testing.T) {
	theme := Default(Terminal{})
	got := theme.Selected.Over("a" + theme.Error.Render("b") + "c")
	if want := Reset + theme.Selected.open + "c"; !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}

func TestDetect(t *testing.T) {
	for env, want := range map[string]Terminal{
		"TERM=xterm-256color":            {},
		"COLORTERM=truecolor":            {Colours: TrueColours},
		"COLORTERM=truecolor NO_COLOR=1": {Colours: NoColours},
		"TERM=linux":                     {Colours: BasicColours, ASCII: true},
		"COLORFGBG=0;15":                 {Light: true},
		"COLORFGBG=15;default;0":         {},
		"LANG=en_US.UTF-8 LC_ALL=C":      {ASCII: true},
		"LANG=de_DE.ISO-8859-1":          {ASCII: true},
		"LANG=C STORMTUI_ASCII=0":        {},
		"LANG=C.utf8":                    {},
	} {
		got := Detect(func(name string) string {
			for pair := range strings.FieldsSeq(env) {
				if value, ok := strings.CutPrefix(pair, name+"="); ok {
					return value
				}
			}
			return ""
		})
		if got != want {
			t.Errorf("%s: got %+v, want %+v", env, got, want)
		}
	}
}

func TestThemeFiles(t *testing.T) {
	dir := t.TempDir()
	load := func(text string) (*Theme, error) {
		if err := os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load("mine", dir, Terminal{Colours: TrueColours})
	}
	theme, err := load("version: 1\nbase: light\nascii: true\nstyles:\n  accent: 'bold #ff0000'\n  edge: 33\n")
	if err != nil {
		t.Fatal(err)
	}
	base, _ := Load(Light, "", Terminal{Colours: TrueColours})
	if !strings.Contains(theme.Accent.open, "255;0;0") || !strings.Contains(theme.Edge.open, "5;33") || theme.Error.open != base.Error.open || !theme.ASCII {
		t.Errorf("the file was not laid over its base: %+v", theme)
	}
	if !slices.Contains(Names(dir), "mine") {
		t.Errorf("Names = %v", Names(dir))
	}
	for text, want := range map[string]string{
		"version: 2\nglow: 1":          "version 2 is newer",
		"styles: {acent: red}":         `no role "acent"`,
		"styles: {accent: reddish}":    `"reddish" is neither`,
		"styles:\n  accent: #ff0000\n": "quote a colour",
		"base: sepia":                  "not one of",
		"colours: {}":                  "colours",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Load("absent", dir, Terminal{}); err == nil || !strings.Contains(err.Error(), "high-contrast") {
		t.Errorf("an unknown theme should list the known ones: %v", err)
	}
}

func TestToASCIIKeepsWidthsAndData(t *testing.T) {
	for glyph, ascii := range asciiOf {
		if ansi.StringWidth(string(glyph)) != 1 || ascii >= 0x7f {
			t.Errorf("%c to %c changes the layout", glyph, ascii)
		}
	}
	if got := ToASCII("╭─▶ 90 µs… ✗ 词 é"); got != "+-> 90 us~ x 词 é" {
		t.Errorf("got %q", got)
	}
}

func FuzzThemeFile(f *testing.F) {
	f.Add("base: dark\nstyles: {accent: 'bold #f80 on 17', ok: bright-green}")
	f.Add("styles: {text: \"\\e[2J\"}")
	onlyStyles := regexp.MustCompile(`^(\x1b\[[0-9;]*m)*$`)
	f.Fuzz(func(t *testing.T, text string) {
		theme, err := parse("fuzz", strings.NewReader(text), Terminal{Colours: TrueColours})
		if err != nil {
			return
		}
		for role, style := range theme.roles() {
			if !onlyStyles.MatchString(style.open) {
				t.Errorf("%s is %q", role, style.open)
			}
		}
	})
}
