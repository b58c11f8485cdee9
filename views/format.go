package views

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/topology"
	"stormtui/themes"
)

// Count returns an exact number with its thousands marked: 1,234,567.
func Count[N int | int64 | uint64](n N) string {
	s := fmt.Sprint(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Plural returns a count with its noun: 1 task, 2 tasks.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Compact returns a number to three figures: 0.25, 12, 1.23k, 45.6M.
func Compact(f float64) string {
	for _, unit := range []string{"", "k", "M", "G"} {
		if math.Abs(f) < 999.5 {
			return threeFigures(f) + unit
		}
		f /= 1000
	}
	return threeFigures(f) + "T"
}

func threeFigures(f float64) string {
	decimals := 2
	switch size := math.Abs(f); {
	case size >= 99.95:
		return strconv.FormatFloat(f, 'f', 0, 64)
	case size >= 9.995:
		decimals = 1
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(f, 'f', decimals, 64), "0"), ".")
}

// Duration returns a span to three figures: 90 µs, 1.5 s, 2m05s, 3h20m, 4d2h.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d <= 0:
		return "0 s"
	case d < time.Microsecond:
		return fmt.Sprintf("%d ns", d)
	case d < 999500*time.Nanosecond:
		return threeFigures(float64(d)/1e3) + " µs"
	case d < 999500*time.Microsecond:
		return threeFigures(float64(d)/1e6) + " ms"
	case d < time.Minute:
		return threeFigures(d.Seconds()) + " s"
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour)
}

// Bytes returns a size: 512 B, 1.5 KiB.
func Bytes(n int64) string {
	f := float64(n)
	for _, unit := range []string{" B", " KiB", " MiB"} {
		if f < 1024 {
			return threeFigures(f) + unit
		}
		f /= 1024
	}
	return threeFigures(f) + " GiB"
}

// Severity returns the style and the glyph of a finding.
func Severity(t *themes.Theme, s topology.Severity) (themes.Style, string) {
	switch s {
	case topology.Error:
		return t.Error, themes.GlyphError
	case topology.Warning:
		return t.Warning, themes.GlyphWarning
	}
	return t.Note, themes.GlyphNote
}

// KeyHint returns a key and what it does, as the footer shows them.
func KeyHint(t *themes.Theme, key, label string) string {
	return t.Key.Render(key) + " " + t.Muted.Render(label)
}
