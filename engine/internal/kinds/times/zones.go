package times

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a machine may have no zones of its own
)

var (
	offsetZone = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?$`)
	zones      sync.Map
)

// Zone returns the zone of an IANA name, such as Asia/Shanghai, or of an offset, such as +08:00.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if m := offsetZone.FindStringSubmatch(name); m != nil {
		hours, _ := strconv.Atoi(m[1] + m[2])
		minutes, _ := strconv.Atoi(m[1] + "0" + m[3])
		if max(hours, -hours) <= 18 && max(minutes, -minutes) < 60 {
			return time.FixedZone(name, hours*3600+minutes*60), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%.40q is not a time zone; write one such as Europe/Paris, UTC or +08:00", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// abbreviations are hours east of UTC. CST, IST, BST and others are left out,
// since each is in use for several zones.
var abbreviations = map[string]int{
	"UTC": 0, "GMT": 0, "UT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2,
	"HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10,
}

var zoneName = regexp.MustCompile(`\[?\b(?:[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+|(?:UTC|GMT)[+-][\d:]+|UTC|MSK|[A-Z]{1,4}T)\b\]?`)

// cutZone takes the name of a zone out of a time.
func cutZone(text string) (rest, name string) {
	for _, span := range slices.Backward(zoneName.FindAllStringIndex(text, -1)) {
		name := strings.Trim(text[span[0]:span[1]], "[]")
		if name != "OCT" && name != "SAT" {
			return text[:span[0]] + text[span[1]:], name
		}
	}
	return text, ""
}

// zoneNamed prefers what an abbreviation means in the reader's own zone, around that time.
func (r *Reader) zoneNamed(name string, around time.Time) (*time.Location, error) {
	if strings.ContainsAny(name, "/+-") {
		return Zone(name)
	}
	for _, months := range []int{0, -4, 4} {
		if own, offset := around.AddDate(0, months, 0).In(r.zone).Zone(); own == name {
			return time.FixedZone(name, offset), nil
		}
	}
	if hours, ok := abbreviations[name]; ok {
		return time.FixedZone(name, hours*3600), nil
	}
	return nil, fmt.Errorf(`%s does not name one zone; say which with timezone, or end %s with "zone=Asia/Shanghai" or the like`, name, r.setting)
}
