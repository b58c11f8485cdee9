package rows

import (
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/internal/kinds/typed"
	"stormtui/engine/topology"
)

// content is the one type of a CSV column. Each takes in those before it.
type content uint8

const (
	// unseen is a column that has had only nulls so far.
	unseen content = iota
	integers
	decimals
	words
)

// undecided is the decimal mark of a column that has not shown which it uses.
const undecided = '?'

// style is how a column's cells are to be read.
type style struct {
	content content
	decimal byte
}

// column reads the cells of one wanted column.
type column struct {
	// from is its cell, or -1 if this file lacks it.
	from int
	style
	given typed.Type
	// plainText is set if each cell that is not empty is just its text.
	plainText bool
}

func (c *column) setStyle(s style, nulls []string) {
	c.style = s
	c.plainText = len(nulls) == 0 && (c.given.Name == typed.Text || c.given.Name == typed.Any && s.content == words)
}

func (c *column) read(cell string, nulls []string) (topology.Value, error) {
	switch {
	case cell == "" && (nulls == nil || len(nulls) > 0), slices.Contains(nulls, cell):
		return topology.Value{}, nil
	case c.given.Name != typed.Any:
		return c.readGiven(cell)
	case c.content == words:
		return topology.String(cell), nil
	}
	v, isNumber, err := c.number(cell)
	switch {
	case err != nil:
		return v, err
	case isNumber:
		return c.fit(v), nil
	case c.content == unseen && cell != "":
		// Until a number comes, NA may as well be Namibia.
		if !typed.MeansNull(cell) {
			c.setStyle(style{content: words}, nulls)
		}
		return topology.String(cell), nil
	case typed.MeansNull(cell):
		return topology.Value{}, nil
	}
	return v, fmt.Errorf("%.40q is not a number, as the cells before it are; list it under nulls, or make the column text under types", cell)
}

// fit gives a number the column's type, where that loses no digit.
func (c *column) fit(v topology.Value) topology.Value {
	n, isInteger := v.AsInt()
	if c.content == decimals && isInteger && -1<<53 <= n && n <= 1<<53 {
		return topology.Float(float64(n))
	}
	c.content = max(c.content, integers)
	return v
}

func (c *column) readGiven(cell string) (topology.Value, error) {
	v := topology.String(cell)
	if c.given.Name == typed.Int || c.given.Name == typed.Float {
		n, isNumber, err := c.number(cell)
		if err != nil {
			return n, err
		}
		if isNumber {
			v = n
		} else if c.decimal == ',' && strings.Contains(cell, ".") && cell != "." {
			return v, fmt.Errorf("%.40q is not a number with a decimal comma", cell)
		}
	}
	return c.given.Convert(v)
}

func (c *column) number(cell string) (v topology.Value, ok bool, err error) {
	if n, ok := smallInteger(cell); ok {
		return topology.Int(n), true, nil
	}
	if c.decimal != undecided {
		v, ok = number(cell, c.decimal)
		return v, ok, nil
	}
	withPoint, point := number(cell, '.')
	withComma, comma := number(cell, ',')
	switch {
	case point && comma && !withPoint.Equal(withComma):
		return v, false, fmt.Errorf(`%s can be read two ways; set decimal to "." or ","`, cell)
	case comma:
		return withComma, true, nil
	}
	return withPoint, point, nil
}
