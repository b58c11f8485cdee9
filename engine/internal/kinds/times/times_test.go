package times

import (
	"strings"
	"testing"
	"time"

	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// readLast reads the times, which bars part, and returns the last as text, or the first error.
func readLast(format, written string) string {
	r, err := NewReader(format, "time_format", nil)
	var ms int64
	for text := range strings.SplitSeq(written, "|") {
		v, isNumber := number.Parse(text)
		if !isNumber {
			v = topology.String(text)
		}
		if err == nil {
			ms, err = r.Read(v)
		}
	}
	if err != nil {
		return err.Error()
	}
	return Text(time.UnixMilli(ms)).String()
}

func TestTimesAreReadRightlyOrRefused(t *testing.T) {
	local := time.Local
	time.Local = time.FixedZone("CST", 8*3600)
	defer func() { time.Local = local }()
	const march = "2024-03-01T00:00:00Z"
	for _, c := range [][3]string{
		{"", "2024-03-01", march}, {"", "20240301", march}, {"", "202403010000", march}, {"", "20240301000000", march},
		{"", "1 Mar 2024", march}, {"", "March 1, 2024", march}, {"", "01-MAR-2024", march}, {"", "2024/3/1 0:00", march}, {"", "2024年3月1日", march},
		{"", "1709251200", march}, {"", "1709251200000", march}, {"", "1709251200000000", march}, {"", "1709251200000000000", march},
		{"", "1709251200.001", "2024-03-01T00:00:00.001Z"}, {"", "2024-03-01 00:00:00,250", "2024-03-01T00:00:00.25Z"},
		{"", "2024-02-29 19:00:00 EST", march}, {"", "Thu Feb 29 16:00:00 PST 2024", march}, {"", "Fri, 01 Mar 2024 00:00:00 GMT", march},
		{"", "2024-03-01 08:00:00 +0800 CST", march}, {"", "2024-03-01 08:00:00 GMT+8", march}, {"", "2024-03-01 01:00 Europe/Paris", march},
		{"", "2024-03-01T01:00+01:00[Europe/Paris]", march}, {"", "01/Mar/2024:01:00:00 +0100", march},
		{"", "2024-03-01 08:00:00 CST", "timezone"}, {"zone=Asia/Shanghai", "2024-03-01 08:00:00 CST", march}, {"zone=+08:00", "2024-03-01 08:00", march},
		{"%Y-%m-%d %H:%M %Z", "2024-03-01 01:00 CET", march}, {"%Y-%m-%d %H:%M %Z", "2024-03-01 08:00 CST", "timezone"},
		{"", "45352", "time_format: excel"}, {"", "45300|45301", "time_format: excel"}, {"excel", "45352", march},
		{"excel", "45352.00069444", "2024-03-01T00:01:00Z"}, {"excel1904", "43890", march},
		{"", "946684800", "time_format: s or ms"}, {"s", "946684800", "2000-01-01T00:00:00Z"}, {"", "-86400000", "time_format"},
		{"", "1709251200000|1709251200", "looks like seconds"}, {"", "20240301|20240332", "time_format"}, {"", "202403", "time_format"},
		{"", "0|1709251200", "time_format: s"}, {"", "0|20240301", "time_format: s"}, {"", "0|86400000|1709251200", "1970-01-20T18:47:31.2Z"},
		{"", "0|45352|10000000|20240301", "1970-01-01T05:37:20.301Z"}, {"", "30000", "1970-01-01T00:00:30Z"}, {"us", "-1", "1969-12-31T23:59:59.999Z"},
		{"", "01/03/2024", "day or its month"}, {"%d/%m/%Y", "1/3/2024", march}, {"%Y%m%d", "20240301", march}, {"02.01.2006", "01.03.2024", march},
		{"", "Mar  1 00:00:00", "year=2024"}, {"%b %e %T", "Mar  1 00:00:00", "has no year"}, {"%b %e %T year=2024", "Feb 29 00:00:00", "2024-02-29T00:00:00Z"},
		{"%H:%M", "01:30", "1970-01-01T01:30:00Z"}, {"yyyy", "2024", "not a time format"}, {"zone=Local", "0", "not a time zone"}, {"", "", "no time"},
	} {
		if got := readLast(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%q in format %q gave %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestValuesHaveTheFormOfTheTimesRead(t *testing.T) {
	for _, c := range []struct {
		read topology.Value
		want string
	}{
		{topology.Int(1709251200), "1.5"}, {topology.Int(7), "1500"}, {topology.Int(1709251200000000), "1500000"},
		{topology.Int(20240301), "1970-01-01T00:00:01.5Z"}, {topology.String("1709251200"), "1970-01-01T00:00:01.5Z"},
	} {
		before, _ := NewReader("", "time_format", nil)
		after := before
		if _, err := before.Read(c.read); err != nil {
			t.Fatal(err)
		}
		after.Load(before.Save())
		if got := after.Value(1500).String(); got != c.want {
			t.Errorf("after %s, 1500 ms is %s, want %s", c.read, got, c.want)
		}
	}
}
