package kit

import (
	"fmt"
	"math"
	"strings"
	"time"

	"stormtui/engine/internal/coerce"
	"stormtui/engine/topology"
)

// timeLayouts are those that cannot be misread; a time without a zone is UTC.
var timeLayouts = []string{
	time.RFC3339, "02/Jan/2006:15:04:05 -0700", time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00",
	"2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04", "2006-01-02T15:04",
	"2006-01-02T15:04Z07:00", "2006/01/02 15:04:05", time.DateOnly, "2006/01/02", time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT", time.ANSIC,
}

var strftime = strings.NewReplacer(
	"%Y", "2006", "%y", "06", "%m", "01", "%d", "02", "%e", "_2", "%H", "15", "%I", "03", "%M", "04", "%S", "05", "%f", "999999999",
	"%p", "PM", "%b", "Jan", "%B", "January", "%a", "Mon", "%A", "Monday", "%z", "Z0700", "%Z", "MST", "%j", "002",
	"%F", time.DateOnly, "%T", time.TimeOnly, "%%", "%",
)

// TimeReader reads the times of one field.
type TimeReader struct {
	// layout is Go's; Fixed is set when it was given and not found.
	layout string
	Fixed  bool
	// Unit is what numbers count since 1970. Unless given, the first number's size decides it.
	Unit time.Duration
}

var timeUnits = map[string]time.Duration{
	"s": time.Second, "unix": time.Second, "ms": time.Millisecond, "unix_ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
}

// NewTimeReader takes a unit, a layout in Go's or strftime's way, or "" to find out.
func NewTimeReader(format string) (TimeReader, error) {
	if unit, ok := timeUnits[format]; ok || format == "" || strings.EqualFold(format, "rfc3339") {
		return TimeReader{layout: time.RFC3339, Unit: unit}, nil
	}
	layout := strftime.Replace(format)
	if time.Unix(1e9, 0).UTC().Format(layout) == layout {
		return TimeReader{}, fmt.Errorf("%q is not a time format; write it as %%Y-%%m-%%d or 2006-01-02, or give a unit: s, ms, us or ns", format)
	}
	return TimeReader{layout: layout, Fixed: true}, nil
}

func (r *TimeReader) Read(v topology.Value) (time.Time, error) {
	text := strings.TrimSpace(v.String())
	t, err := time.Parse(r.layout, text)
	switch {
	case err == nil:
		return t, nil
	case r.Fixed:
		return t, fmt.Errorf("%.40q is not a time like %s", text, r.layout)
	}
	if n, ok := coerce.Number(v); ok {
		return r.fromNumber(n)
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			r.layout = layout
			return t, nil
		}
	}
	return t, fmt.Errorf("%.40q is not a time in a form that is known and unambiguous; give its format", text)
}

func (r *TimeReader) fromNumber(v topology.Value) (time.Time, error) {
	f, _ := v.AsFloat()
	if r.Unit == 0 {
		// Each range is the years from 2001 to 5138; smaller numbers are Storm's milliseconds.
		switch r.Unit = time.Millisecond; {
		case f >= 1e18:
			r.Unit = time.Nanosecond
		case f >= 1e15:
			r.Unit = time.Microsecond
		case f >= 1e9 && f < 1e11:
			r.Unit = time.Second
		}
	}
	ms := f * float64(r.Unit) / 1e6
	if math.Abs(ms) > 1e14 {
		return time.Time{}, fmt.Errorf("%s is too far from 1970 for a time in units of %s", v, r.Unit)
	}
	if n, whole := v.AsInt(); whole && r.Unit < time.Millisecond {
		return time.UnixMilli(n / int64(time.Millisecond/r.Unit)), nil
	}
	return time.UnixMilli(int64(math.Round(ms))), nil
}
