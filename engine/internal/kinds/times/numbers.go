package times

import (
	"fmt"
	"math"
	"time"

	"stormtui/engine/topology"
)

// count is a way to write a time as a number. One of unit, layout and dayZero is set.
type count struct {
	name string
	// unit is what is counted since 1970.
	unit time.Duration
	// layout is that of a date in digits alone.
	layout string
	// dayZero is where a spreadsheet's serial dates start.
	dayZero time.Time
}

var (
	seconds = &count{name: "s", unit: time.Second}
	millis  = &count{name: "ms", unit: time.Millisecond}
	// recentMillis are milliseconds that were known by their size, so that a far smaller one is suspect.
	recentMillis = &count{name: "recent_ms", unit: time.Millisecond}
	// roundMillis are milliseconds for as long as no number says otherwise.
	roundMillis = &count{name: "round_ms", unit: time.Millisecond}
	// smallMillis are milliseconds that have all been under smallLimit, so that a leap to a date is suspect.
	smallMillis = &count{name: "small_ms", unit: time.Millisecond}
	micros      = &count{name: "us", unit: time.Microsecond}
	nanos       = &count{name: "ns", unit: time.Nanosecond}
	digitDates  = []*count{
		{name: "yyyymmdd", layout: "20060102"},
		{name: "yyyymmddhhmm", layout: "200601021504"},
		{name: "yyyymmddhhmmss", layout: "20060102150405"},
	}
	counts = append([]*count{
		seconds, millis, recentMillis, roundMillis, smallMillis, micros, nanos,
		{name: "excel", dayZero: time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)},
		{name: "excel1904", dayZero: time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)},
	}, digitDates...)
	otherNames = map[string]*count{"unix": seconds, "%s": seconds, "unix_ms": millis}
)

// smallLimit is the size under which a number is taken for milliseconds, as in Storm.
const smallLimit = 1e7

func countNamed(name string) *count {
	for _, c := range counts {
		if c.name == name {
			return c
		}
	}
	return otherNames[name]
}

// readNumber lets the first number that can mean only one thing settle what all mean.
func (r *Reader) readNumber(v topology.Value) (int64, error) {
	f, _ := v.AsFloat()
	if r.count == nil || r.count == roundMillis {
		if err := r.settle(v, f); err != nil {
			return 0, err
		}
	}
	if r.count == smallMillis && f >= smallLimit {
		// A 0 that stands for "unknown" must not turn the dates after it into hours of 1970.
		if isRecentSeconds(f) || isDate(v.String(), "20060102") {
			return 0, fmt.Errorf(`%s looks like a date, and the times before it like milliseconds; give %s: s, "%%Y%%m%%d" or ms`, v, r.setting)
		}
		r.count = millis
	}
	c := r.count
	r.numeric = c.unit > 0
	switch {
	case c.layout != "":
		t, err := time.ParseInLocation(c.layout, v.String(), r.zone)
		if err != nil {
			return 0, fmt.Errorf("%s is not a date like %s, as those before it are; give %s", v, c.layout, r.setting)
		}
		return t.UnixMilli(), nil
	case c.unit == 0:
		return r.readSerial(v, f)
	case c == recentMillis && f >= 1e8 && f < 1e10:
		return 0, fmt.Errorf("%s looks like seconds, and the times before it like milliseconds; give %s: ms if it is one of them", v, r.setting)
	}
	return c.sinceEpoch(v, f)
}

func (c *count) sinceEpoch(v topology.Value, f float64) (int64, error) {
	ms := f * (float64(c.unit) / float64(time.Millisecond))
	if !(math.Abs(ms) <= 1e14) {
		return 0, fmt.Errorf("%s is too far from 1970 for a time in units of %s", v, c.unit)
	}
	n, whole := v.AsInt()
	switch {
	case !whole:
		// Rounding to microseconds first keeps 1.001 s from becoming 1000.9999 ms.
		return int64(math.Floor(math.Round(ms*1000) / 1000)), nil
	case c.unit >= time.Millisecond:
		return n * c.unit.Milliseconds(), nil
	}
	per := int64(time.Millisecond / c.unit)
	return (n - (n%per+per)%per) / per, nil
}

func (r *Reader) readSerial(v topology.Value, days float64) (int64, error) {
	const lastDay = 2_958_465 // 31 December 9999
	if !(days >= 0 && days <= lastDay) {
		return 0, fmt.Errorf("%s is not a spreadsheet's serial date", v)
	}
	// A spreadsheet writes too few decimals for a time finer than a second.
	wall := time.Unix(r.count.dayZero.Unix()+int64(math.Round(days*86400)), 0).UTC()
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, r.zone).UnixMilli(), nil
}

// isSerial reports whether a spreadsheet would show n as a day from 1927 to 2099.
func isSerial(n float64) bool { return n >= 10_000 && n <= 73_050 }

// isRecentSeconds reports whether n, in seconds since 1970, is from 2001 to 2039.
func isRecentSeconds(n float64) bool { return n >= 1e9 && n < 2.2e9 }

// isDate reports whether digits, in that layout, are a date from 1900 to 2099.
func isDate(digits, layout string) bool {
	t, err := time.Parse(layout, digits)
	return err == nil && t.Year() >= 1900 && t.Year() < 2100
}

func (r *Reader) settle(v topology.Value, f float64) error {
	digits := v.String()
	for _, c := range digitDates {
		if isDate(digits, c.layout) {
			r.count = c
			return nil
		}
	}
	ambiguous := func(what, formats string) error {
		return fmt.Errorf("%s may be %s; give %s: %s", v, what, r.setting, formats)
	}
	switch size := math.Abs(f); {
	case isSerial(f) && math.Mod(f, 100) == 0:
		// Milliseconds from zero are often round, and a serial date's neighbours are not.
		r.count = roundMillis
	case isSerial(f):
		return ambiguous("a spreadsheet's serial date or milliseconds", "excel, ms or s")
	case isDate(digits, "200601"), isDate(digits, "060102"):
		return ambiguous("a date or milliseconds", `"%Y%m", "%y%m%d", ms or s`)
	case isDate(digits, "2006010215"):
		return ambiguous("a date and an hour, or seconds since 1970", `"%Y%m%d%H" or s`)
	case len(digits) == 17 && isDate(digits[:14], "20060102150405"):
		return ambiguous("a date in digits or a count since 1970", "us or ns")
	case size >= 1e17:
		r.count = nanos
	case size >= 1e14:
		r.count = micros
	case size >= 1e11:
		r.count = recentMillis
	case f >= 1e9 && f < 1e10:
		r.count = seconds
	case size >= smallLimit:
		return ambiguous("seconds or milliseconds since 1970", "s or ms")
	default:
		r.count = smallMillis
	}
	return nil
}
