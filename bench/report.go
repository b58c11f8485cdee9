package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// row is one figure, with a value for each run. Runs at one index were made
// back to back, so the ratio is taken run by run.
type row struct {
	what, unit string
	ours       []float64
	// theirs is empty if there is no peer, or it could not be run.
	peer   string
	theirs []float64
	// lessIsBetter turns the ratio round, so that it always says how many times better we are.
	lessIsBetter bool
	// reach is the ratio aimed for, or our own figure where there is no peer; 0 is none.
	reach float64
}

func (r row) ratios() []float64 {
	var ratios []float64
	for i := range min(len(r.ours), len(r.theirs)) {
		if r.lessIsBetter {
			ratios = append(ratios, r.theirs[i]/r.ours[i])
		} else {
			ratios = append(ratios, r.ours[i]/r.theirs[i])
		}
	}
	return ratios
}

func (r row) verdict() string {
	var met bool
	aim := number(r.reach)
	switch {
	case r.reach == 0 || len(r.ours) == 0 || r.peer != "" && len(r.theirs) == 0:
		return "-"
	case r.peer != "":
		met, aim = median(r.ratios()) >= r.reach, aim+"x"
	case r.lessIsBetter:
		met = median(r.ours) <= r.reach
	default:
		met = median(r.ours) >= r.reach
	}
	if met {
		return aim + ", met"
	}
	return aim + ", MISSED"
}

func printRows(out io.Writer, rows []row) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WORK\tUNIT\tOURS\tPEER\tTHEIRS\tTIMES BETTER\tREACH")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			r.what, r.unit, spread(r.ours), r.peer, spread(r.theirs), spread(r.ratios()), r.verdict())
	}
	return table.Flush()
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func spread(values []float64) string {
	switch len(values) {
	case 0:
		return "-"
	case 1:
		return number(values[0])
	}
	return fmt.Sprintf("%s (%s-%s)", number(median(values)), number(slices.Min(values)), number(slices.Max(values)))
}

// number keeps three significant digits, and never uses an exponent.
func number(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
