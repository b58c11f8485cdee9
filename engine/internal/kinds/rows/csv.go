package rows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

var (
	errOpenQuote  = errors.New("a quoted cell is never closed")
	errAfterQuote = errors.New(`text follows a closing quote; write a quote inside a cell as ""`)
)

// records cuts lines into cells.
type records struct {
	lines     *scanner
	delimiter byte
	cells     []string
	// start is the record's first line, and more holds the lines after it.
	start int
	more  []string
}

// next reads one record into cells. A record with bad quotes costs only its
// first line: the others are read again, so a stray quote swallows nothing.
func (c *records) next() error {
	line, err := c.lines.next()
	c.cells, c.more, c.start = c.cells[:0], c.more[:0], c.lines.line
	for more := true; more && err == nil; {
		var cell string
		if trimmed := strings.TrimLeft(line, " "); strings.HasPrefix(trimmed, `"`) {
			cell, line, more, err = c.quoted(trimmed[1:])
		} else if i := strings.IndexByte(line, c.delimiter); i >= 0 {
			cell, line = strings.TrimSpace(line[:i]), line[i+1:]
		} else {
			cell, more = strings.TrimSpace(line), false
		}
		c.cells = append(c.cells, cell)
	}
	if err != nil {
		c.lines.giveBack(c.more)
	}
	return err
}

func (c *records) quoted(line string) (cell, rest string, more bool, err error) {
	var whole strings.Builder
	for {
		i := strings.IndexByte(line, '"')
		switch {
		case i < 0:
			whole.WriteString(line)
			whole.WriteByte('\n')
			if whole.Len() > limits.LineBytes {
				return "", "", false, errOpenQuote
			}
			if line, err = c.lines.next(); err != nil {
				return "", "", false, errOpenQuote
			}
			c.more = append(c.more, line)
		case strings.HasPrefix(line[i+1:], `"`):
			whole.WriteString(line[:i+1])
			line = line[i+2:]
		default:
			cell, rest = whole.String()+line[:i], strings.TrimLeft(line[i+1:], " ")
			if rest == "" {
				return cell, "", false, nil
			}
			if rest[0] != c.delimiter {
				return "", "", false, errAfterQuote
			}
			return cell, rest[1:], true, nil
		}
	}
}

func malformed(err error) bool {
	return errors.Is(err, errOpenQuote) || errors.Is(err, errAfterQuote) || errors.Is(err, errLongLine)
}

// filled returns cells without the empty ones at its end.
func filled(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

type csvDecoder struct {
	*reader
	records records
	// header is as written; width is the number of columns.
	header []string
	width  int
	// from is the cell of each wanted column, and text whether it stays text.
	from []int
	text []bool
	// numeric marks the cells that hold numbers in the sample, until one is seen not to.
	numeric []bool
}

func (d *csvDecoder) row(dst []topology.Value) error {
	c := &d.records
	err := c.next()
	for err == nil && len(filled(c.cells)) == 0 {
		err = c.next()
	}
	switch {
	case err != nil && malformed(err):
		return d.bad(c.start, err)
	case err != nil:
		return err
	case len(c.cells) < d.width || len(filled(c.cells)) > d.width:
		d.giveBack(c.more)
		return d.bad(c.start, fmt.Errorf("%d cells where there are %d columns: %.60q",
			len(c.cells), d.width, strings.Join(c.cells, string(c.delimiter))))
	case d.width > 1 && slices.Equal(c.cells[:d.width], d.header):
		return d.bad(c.start, errors.New("the header is repeated"))
	}
	for i := range dst {
		cell := c.cells[d.from[i]]
		if d.text[i] {
			dst[i] = topology.String(cell)
		} else if dst[i], err = cellValue(cell, d.Decimal); err != nil {
			return d.bad(c.start, fmt.Errorf("%s: %w", d.Columns[i], err))
		} else if d.numeric[d.from[i]] && cell != "" && dst[i].Type() == topology.StringType {
			d.numeric[d.from[i]] = false
			d.notice(":%d: %s has %.40q among its numbers; such cells stay text", c.start, d.Columns[i], cell)
		}
	}
	if first := c.cells[0]; dst != nil && slices.Contains(totalLabels, first) {
		d.notice(":%d: the row %q may be a sum of the others, and is read like any row; remove or filter it if so", c.start, first)
	}
	return nil
}

var totalLabels = []string{"Total", "TOTAL", "Total:", "Totals", "Grand Total", "Grand total", "Subtotal", "Sum"}
