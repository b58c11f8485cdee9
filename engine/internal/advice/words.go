package advice

import (
	"fmt"
	"strconv"
	"time"
)

func amount(n float64) string {
	if n >= 100 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}

func perSecond(rate float64) string { return amount(rate) + "/s" }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// short rounds d to three digits or so.
func short(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit).String()
}

func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }
