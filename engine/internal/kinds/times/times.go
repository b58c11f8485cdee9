// Package times reads the times in tuples. It reads one rightly or refuses it,
// and never looks at the machine's zone or clock.
package times

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// Text returns t as tuples carry times: RFC 3339 in UTC, to the millisecond.
func Text(t time.Time) topology.Value {
	return topology.String(time.UnixMilli(t.UnixMilli()).UTC().Format(time.RFC3339Nano))
}

// Reader reads the times of one field. Each task needs a copy of its own.
type Reader struct {
	// setting names, in messages, where a format can be given.
	setting string
	// zone is that of times which name none.
	zone *time.Location
	// layout is Go's. It is the one given, or else the last that fitted.
	layout string
	given  bool
	// year is put before each text, for a layout that has none of its own.
	year string
	// count is what numbers mean, once that is given or found.
	count *count
	// numeric is set when the last time was a number that counts from 1970.
	numeric bool
	// lastText and lastTime spare reading a time again, as the lines of one second of a log would.
	lastText string
	lastTime int64
}

var option = regexp.MustCompile(`(?:^| +)(year|zone)=(\S+)$`)

// NewReader returns a reader of times in a format: a unit, a layout in Go's or
// strftime's way, or "" to find out. "year=2024" and "zone=Asia/Shanghai" may
// follow it. Messages tell the user to give the format under setting. Times
// without a zone are in zone, or in UTC if that is nil.
func NewReader(format, setting string, zone *time.Location) (Reader, error) {
	r := Reader{setting: setting, zone: time.UTC, layout: time.RFC3339}
	if zone != nil {
		r.zone = zone
	}
	for m := option.FindStringSubmatch(format); m != nil; m = option.FindStringSubmatch(format) {
		format = strings.TrimSuffix(format, m[0])
		if err := r.setOption(m[1], m[2]); err != nil {
			return r, err
		}
	}
	r.count = countNamed(format)
	if r.count != nil || format == "" || strings.EqualFold(format, "rfc3339") {
		return r, nil
	}
	err := r.setLayout(format)
	return r, err
}

func (r *Reader) setOption(name, value string) (err error) {
	if name == "zone" {
		r.zone, err = Zone(value)
		return err
	}
	if _, err := strconv.ParseUint(value, 10, 16); err != nil || len(value) != 4 {
		return fmt.Errorf("year=%s is not a year of four digits", value)
	}
	r.year = value + " "
	return nil
}

func (r *Reader) setLayout(format string) error {
	r.layout, r.given = goLayout(format), true
	sample := time.Date(2001, time.September, 9, 1, 46, 40, 0, time.UTC)
	shows := func(other time.Time) bool { return other.Format(r.layout) != sample.Format(r.layout) }
	const sameCalendar = 28 // years, so that the day of the week stays
	switch {
	case sample.Format(r.layout) == r.layout:
		return fmt.Errorf("%q is not a time format; write it as %%Y-%%m-%%d or 2006-01-02, or give a unit: s, ms, us, ns or excel", format)
	case shows(sample.AddDate(sameCalendar, 0, 0)):
		r.year = ""
	case r.year != "":
	case shows(sample.AddDate(0, 1, 5)):
		return fmt.Errorf("%q has no year; say which it is, as in %q", format, format+" year=2024")
	default:
		r.year = "1970 " // a time of day alone
	}
	return nil
}

// Read returns a time in milliseconds since 1970.
func (r *Reader) Read(v topology.Value) (int64, error) {
	if !r.given && number.Is(v) {
		return r.readNumber(v)
	}
	text := strings.TrimSpace(v.String())
	if v.IsNull() || text == "" {
		return 0, errors.New("there is no time")
	}
	r.numeric = false
	if text == r.lastText {
		return r.lastTime, nil
	}
	t, err := r.readText(text)
	if err == nil {
		r.lastText, r.lastTime = text, t.UnixMilli()
		return r.lastTime, nil
	}
	if n, ok := number.Parse(text); ok && !r.given {
		ms, err := r.readNumber(n)
		r.numeric = false
		return ms, err
	}
	return 0, err
}

// Value returns a time in the form of the last one read: a number in its unit, or else text.
func (r *Reader) Value(ms int64) topology.Value {
	if !r.numeric {
		return Text(time.UnixMilli(ms))
	}
	if r.count.unit > time.Millisecond {
		return number.Whole(number.Divide(topology.Int(ms), topology.Int(r.count.unit.Milliseconds())))
	}
	return number.Multiply(topology.Int(ms), topology.Int(int64(time.Millisecond/r.count.unit)))
}

// Save returns what r has learnt from the times so far, for a checkpoint.
func (r *Reader) Save() topology.Value {
	if r.count == nil {
		return topology.Value{}
	}
	return topology.List(topology.String(r.count.name), topology.Bool(r.numeric))
}

// Load undoes Save.
func (r *Reader) Load(saved topology.Value) {
	parts, _ := saved.AsList()
	if len(parts) != 2 {
		return
	}
	if r.count == nil {
		r.count = countNamed(parts[0].String())
	}
	numeric, _ := parts[1].AsBool()
	r.numeric = numeric && r.count != nil && r.count.unit > 0
}
