package rows

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/internal/kinds/typed"
	"stormtui/engine/internal/limits"
)

// sampleRecords is how many records decide a file's delimiter and header.
const sampleRecords = 200

var separatorLine = regexp.MustCompile(`^"?sep=(.)"?\n`)

type record struct {
	line  int
	cells []string
}

// begin finds the delimiter and the header, and stops at the first row.
func (d *csvDecoder) begin() ([]string, error) {
	text := d.sample(d.live)
	if len(text) > limits.LineBytes && d.Columns == nil {
		return nil, fmt.Errorf("%s:1: %w", d.name, errLongLine)
	}
	if m := separatorLine.FindSubmatch(text); m != nil {
		d.Delimiter, text = m[1][0], text[len(m[0]):]
		_, _ = d.next() // it is in the sample
	}
	if d.Delimiter == 0 {
		d.Delimiter = findDelimiter(text)
	}
	sample := readSample(text, d.Delimiter, d.line)
	d.records = records{lines: &d.scanner, delimiter: d.Delimiter}
	d.sampled = sample
	if len(sample) == 0 {
		return nil, d.bind(d.Columns, 0)
	}
	if d.Header == Absent {
		names := d.Columns
		if names == nil {
			names = nameColumns(make([]string, len(sample[0].cells)))
		}
		return names, d.bind(names, 0)
	}
	return d.readHeader(sample)
}

func (d *csvDecoder) readHeader(sample []record) ([]string, error) {
	at := findHeader(sample, d.Columns)
	header := sample[at]
	if err := d.check(strings.Join(header.cells, "")); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", d.name, header.line, err)
	}
	if at > 0 {
		d.notice(": the header is on line %d; what is above it is skipped, from %.40q", header.line, sample[0].cells[0])
	}
	if i := slices.IndexFunc(header.cells, looksLikeData); i >= 0 && d.Header == Detect {
		return nil, fmt.Errorf("%s:%d: this looks like data (%q), not a header; set header: false and name the columns, or header: true",
			d.name, header.line, header.cells[i])
	}
	for d.records.start < header.line {
		if err := d.records.next(); err != nil && !malformed(err) {
			return nil, fmt.Errorf("%s: %w", d.name, err)
		}
	}
	for _, cell := range filled(header.cells) {
		d.header = append(d.header, strings.Clone(cell))
	}
	d.sampled = sample[at+1:]
	if holdsUnits(d.sampled) {
		d.unitsLine = d.sampled[0].line
	}
	names := nameColumns(d.header)
	return names, d.bind(names, header.line)
}

// holdsUnits reports a first row, such as ",,kg,$", that has only words, and only above columns of numbers.
func holdsUnits(rows []record) bool {
	if len(rows) < 3 || len(rows[0].cells) < 2 {
		return false
	}
	units := 0
	for i, cell := range rows[0].cells {
		if typed.MeansNull(cell) {
			continue
		}
		var below evidence
		for _, r := range rows[1:] {
			if i < len(r.cells) {
				below.add(r.cells[i], r.line, nil)
			}
		}
		if strings.ContainsAny(cell, "0123456789") || below.words > 0 || below.numbers < 2 {
			return false
		}
		units++
	}
	return units > 0
}

// bind finds the wanted columns among the file's, whose case and order may differ.
func (d *csvDecoder) bind(names []string, line int) error {
	d.width = len(names)
	var absent []string
	for _, want := range d.Columns {
		c := column{from: findColumn(names, want, d.Columns), given: d.Types[want]}
		if c.from < 0 {
			absent = append(absent, want)
		}
		d.columns = append(d.columns, c)
	}
	if len(absent) > 0 && (!d.sparse || len(absent) == len(d.Columns)) {
		return fmt.Errorf("%s has no column %q, only: %s", d.name, absent[0], strings.Join(names, ", "))
	}
	if len(absent) > 0 {
		d.notice(": it has no %s, so its rows have null there", strings.Join(absent, ", "))
	}
	for i, name := range names {
		if d.Strict && !slices.ContainsFunc(d.columns, func(c column) bool { return c.from == i }) {
			d.leftOut(line, d.records.text(), name)
		}
	}
	return nil
}

// readSample returns the first records of text that hold anything; it begins after line.
func readSample(text []byte, delimiter byte, line int) []record {
	c := records{lines: scannerOf(text), delimiter: delimiter}
	c.lines.line = line
	var sample []record
	for range 5 * sampleRecords {
		err := c.next()
		if err != nil && !malformed(err) || len(sample) == sampleRecords {
			break
		}
		if err == nil && len(filled(c.cells)) > 0 {
			sample = append(sample, record{c.start, slices.Clone(c.cells)})
		}
	}
	return sample
}

// findDelimiter picks the one that gives most records the same number of cells.
func findDelimiter(text []byte) byte {
	best, bestCount, bestWidth := byte(','), 0, 0
	for _, delimiter := range []byte(",;\t|") {
		sample := readSample(text, delimiter, 0)
		width, count := commonWidth(sample, func(r record) int { return len(r.cells) })
		first := slices.IndexFunc(sample, func(r record) bool { return len(r.cells) > 1 })
		if count == 0 || first > 0 && (count < 2 || 2*count <= len(sample)-first) {
			continue
		}
		if count > bestCount || count == bestCount && width > bestWidth {
			best, bestCount, bestWidth = delimiter, count, width
		}
	}
	return best
}

// commonWidth returns the commonest width above 1, and how many records have it.
func commonWidth(sample []record, widthOf func(record) int) (width, count int) {
	counts := map[int]int{}
	for _, r := range sample {
		w := widthOf(r)
		counts[w]++
		if w > 1 && (counts[w] > count || counts[w] == count && w > width) {
			width, count = w, counts[w]
		}
	}
	return width, count
}

// findHeader returns the first record that is not a title, a note or a comment.
func findHeader(sample []record, wanted []string) int {
	for i, r := range sample {
		if len(wanted) > 1 && !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(r.cells, name) }) {
			return i
		}
	}
	width, count := commonWidth(sample, func(r record) int { return len(filled(r.cells)) })
	table := slices.IndexFunc(sample, func(r record) bool { return len(filled(r.cells)) >= width })
	for table >= 0 && table+1 < len(sample) && isComment(sample[table], sample[table+1]) {
		table++
	}
	if count == 0 || count == 1 && len(sample) > 2 && table > 0 && len(sample[0].cells) == 1 {
		// A single column has only comment marks to go by.
		return max(0, slices.IndexFunc(sample, func(r record) bool { return !isComment(r, r) }))
	}
	if table > 0 && namesNumbers(sample[table:]) {
		return table
	}
	for i, r := range sample[:table] {
		cells := len(filled(r.cells))
		setApart := sample[table].line-r.line > table-i
		if cells > 1 && 2*cells > width && !setApart && !strings.HasPrefix(r.cells[0], "#") && !spansColumns(r, sample[i+1]) {
			return i
		}
	}
	if table+1 < len(sample) && spansColumns(sample[table], sample[table+1]) {
		return table + 1
	}
	return table
}

// spansColumns reports a row of merged cells that label the names in the row beneath.
func spansColumns(r, beneath record) bool {
	gaps := len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell != "" }))
	return gaps > 1 && 2*gaps >= len(r.cells) && allNames(beneath.cells)
}

// namesNumbers reports a full row of names with numbers beneath it, which is a header whatever is above.
func namesNumbers(table []record) bool {
	return len(table) > 1 && allNames(filled(table[0].cells)) && slices.ContainsFunc(table[1].cells, looksLikeData)
}

func allNames(cells []string) bool {
	return !slices.Contains(cells, "") && !slices.ContainsFunc(cells, looksLikeData)
}

// isComment spares a header such as "# of items,price", which has numbers right beneath it.
func isComment(r, beneath record) bool {
	return strings.HasPrefix(r.cells[0], "# ") && !slices.ContainsFunc(beneath.cells, looksLikeData)
}

var datePattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d`)

func looksLikeData(cell string) bool {
	return isNumber(cell) || datePattern.MatchString(cell)
}

// nameColumns gives every column a name of its own.
func nameColumns(header []string) []string {
	names, taken := make([]string, len(header)), map[string]int{}
	for i, cell := range header {
		base := strings.Clone(strings.Join(strings.Fields(strings.TrimPrefix(cell, "\ufeff")), " "))
		if base == "" {
			base = "column_" + strconv.Itoa(i+1)
		}
		names[i] = base
		for taken[names[i]] > 0 {
			taken[base]++
			names[i] = base + "_" + strconv.Itoa(taken[base])
		}
		taken[names[i]] = 1
	}
	return names
}
