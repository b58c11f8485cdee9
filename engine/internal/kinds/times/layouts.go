package times

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// layouts are those that cannot be misread. Go takes a fraction after any seconds.
var layouts = func() []string {
	all := []string{"02/Jan/2006:15:04:05 -0700", time.ANSIC, "Mon Jan _2 15:04:05 -0700 2006", "20060102T150405Z0700", "20060102T150405"}
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
			all = append(all, "2006-01-02T"+clock+offset, "2006-01-02 "+clock+offset)
		}
	}
	for _, date := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2/Jan/2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006",
	} {
		for _, clock := range []string{"", " 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM", ", 3:04:05 PM", " 15:04:05 -0700"} {
			all = append(all, date+clock)
		}
	}
	return all
}()

var (
	strftime = strings.NewReplacer(
		"%Y", "2006", "%y", "06", "%m", "01", "%d", "02", "%e", "_2", "%H", "15", "%I", "03", "%M", "04", "%S", "05", "%f", "999999999",
		"%p", "PM", "%b", "Jan", "%B", "January", "%a", "Mon", "%A", "Monday", "%z", "Z0700", "%Z", "MST", "%j", "002",
		"%F", time.DateOnly, "%T", time.TimeOnly, "%%", "%",
	)
	unpadded = strings.NewReplacer("%m", "1", "%d", "2", "%I", "3", "%%", "%%")
	runOn    = regexp.MustCompile(`(%\w|_)%`)
)

// goLayout translates strftime's directives. As in strptime, a day, month or
// hour needs no leading zero, unless nothing parts it from the next.
func goLayout(format string) string {
	if !runOn.MatchString(format) {
		format = unpadded.Replace(format)
	}
	return strftime.Replace(format)
}

func (r *Reader) readText(text string) (time.Time, error) {
	if r.given {
		return r.readGiven(text)
	}
	if t, err := time.ParseInLocation(r.layout, text, r.zone); err == nil {
		return t, nil
	}
	if strings.Trim(text, "0123456789.-") == "" && strings.Count(text, ".")+strings.Count(text, "-") < 2 {
		return time.Time{}, r.unknown(text) // no layout fits a number
	}
	rest, name := cutZone(text)
	rest = strings.Join(strings.Fields(rest), " ")
	if t, fits, err := r.parse(r.layout, rest, name); fits {
		return t, err
	}
	for _, layout := range layouts {
		if t, fits, err := r.parse(layout, rest, name); fits {
			r.layout = layout
			return t, err
		}
	}
	return time.Time{}, r.unknown(text)
}

func (r *Reader) readGiven(text string) (time.Time, error) {
	layout, rest, name := r.layout, text, ""
	if strings.Contains(layout, "MST") {
		layout = strings.TrimSpace(strings.Replace(layout, "MST", "", 1))
		rest, name = cutZone(text)
		rest = strings.TrimSpace(rest)
	}
	if r.year != "" {
		layout, rest = "2006 "+layout, r.year+rest
	}
	t, fits, err := r.parse(layout, rest, name)
	if !fits {
		return t, fmt.Errorf("%.40q is not a time like %s", text, r.layout)
	}
	return t, err
}

// parse reads a text from which the name of its zone, if it had one, was cut.
func (r *Reader) parse(layout, text, name string) (t time.Time, fits bool, err error) {
	t, err = time.ParseInLocation(layout, text, r.zone)
	if err != nil || name == "" || strings.Contains(layout, "07") {
		return t, err == nil, err
	}
	zone, err := r.zoneNamed(name, t)
	if err != nil {
		return t, true, err
	}
	t, err = time.ParseInLocation(layout, text, zone)
	return t, true, err
}

var (
	dayOrMonthFirst = regexp.MustCompile(`^\d\d?([/.-])\d\d?[/.-]\d\d`)
	withoutYear     = regexp.MustCompile(`^[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d$`)
)

func (r *Reader) unknown(text string) error {
	if m := dayOrMonthFirst.FindStringSubmatch(text); m != nil {
		example := strings.Join([]string{"%d", "%m", "%Y"}, m[1])
		return fmt.Errorf("%.40q may have its day or its month first; give %s, such as %q", text, r.setting, example)
	}
	if withoutYear.MatchString(text) {
		return fmt.Errorf("%.40q has no year; give %s, such as %q", text, r.setting, "%b %e %H:%M:%S year=2024")
	}
	return fmt.Errorf("%.40q is not a time in a form that is known and unambiguous; give %s", text, r.setting)
}
