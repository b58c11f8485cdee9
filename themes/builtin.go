package themes

import "maps"

// The built-in themes.
const (
	Dark         = "dark"
	Light        = "light"
	HighContrast = "high-contrast"
	Colourless   = "colourless"
)

// palette is a style for each role, as theme files write them.
type palette map[string]string

func (p palette) with(over palette) palette {
	out := maps.Clone(p)
	maps.Copy(out, over)
	return out
}

// colourless is also what every other theme says where it says nothing.
var colourless = palette{
	"strong": "bold", "accent": "bold", "key": "bold", "focus": "bold", "focus_title": "bold reverse",
	"selected": "reverse", "unfocused": "bold", "tab": "bold reverse", "cursor": "reverse",
	"match": "underline", "fresh": "bold underline", "error": "bold", "warning": "bold",
}

// Dark and light keep to the 256 colours, so that they look alike everywhere.
var dark = colourless.with(palette{
	"muted": "247", "faint": "243", "accent": "75", "key": "bold 75",
	"border": "240", "title": "250", "focus": "75", "focus_title": "bold 75",
	"selected": "bold on 238", "unfocused": "on 235", "tab": "bold 16 on 75",
	"match": "bold 221", "fresh": "bold 120",
	"ok": "114", "error": "210", "warning": "221", "note": "110",
	"spout": "79", "bolt": "147", "system": "245", "edge": "244", "label": "180",
	"series1": "75", "series2": "215", "series3": "114", "series4": "176", "series5": "80", "series6": "186",
})

var light = colourless.with(palette{
	"muted": "240", "faint": "243", "accent": "25", "key": "bold 25",
	"border": "248", "title": "238", "focus": "26", "focus_title": "bold 25",
	"selected": "bold on 153", "unfocused": "on 254", "tab": "bold 231 on 25",
	"match": "bold 166", "fresh": "bold 28",
	"ok": "28", "error": "160", "warning": "130", "note": "24",
	"spout": "29", "bolt": "55", "system": "242", "edge": "244", "label": "94",
	"series1": "25", "series2": "130", "series3": "28", "series4": "90", "series5": "30", "series6": "58",
})

// basic stands in for dark and light on terminals of 16 colours, where the
// nearest colours of theirs would be unreadable.
var basic = colourless.with(palette{
	"accent": "cyan", "key": "bold cyan", "focus": "cyan", "focus_title": "bold cyan",
	"fresh": "bold green", "ok": "green", "error": "bold red", "warning": "yellow", "note": "cyan",
	"spout": "green", "bolt": "magenta",
	"series1": "cyan", "series2": "yellow", "series3": "green", "series4": "magenta", "series5": "blue", "series6": "red",
})

var contrastOnDark = colourless.with(palette{
	"accent": "bold 51", "key": "bold 226", "title": "bold", "focus": "bold 226", "focus_title": "bold reverse 226",
	"fresh": "bold underline 46", "ok": "bold 46", "error": "bold 217", "warning": "bold 226", "note": "bold 51",
	"spout": "bold 46", "bolt": "bold 51",
	"series1": "51", "series2": "226", "series3": "46", "series4": "219", "series5": "231", "series6": "215",
})

var contrastOnLight = colourless.with(palette{
	"accent": "bold 19", "key": "bold 19", "title": "bold", "focus": "bold 19", "focus_title": "bold reverse 19",
	"fresh": "bold underline 22", "ok": "bold 22", "error": "bold 124", "warning": "bold 52", "note": "bold 19",
	"spout": "bold 22", "bolt": "bold 54",
	"series1": "19", "series2": "88", "series3": "22", "series4": "54", "series5": "16", "series6": "23",
})
