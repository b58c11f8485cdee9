package rows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/internal/jsonvalue"
	"stormtui/engine/topology"
)

// mostColumns bounds the keys that become columns, or are named as left out.
const mostColumns = 1000

type jsonDecoder struct {
	*reader
	parser jsonvalue.Parser
	// at is where each key goes, and -1 for one that is left out.
	at map[string]int
}

// begin takes as columns every key of the sample, in order of appearance.
func (d *jsonDecoder) begin() ([]string, error) {
	d.at = map[string]int{}
	for i, name := range d.Columns {
		d.at[name] = i
	}
	var columns []string
	var first error
	for sample := scannerOf(d.sample(d.live)); ; {
		line, err := sample.next()
		if err != nil {
			break
		}
		entries, err := d.object(line)
		if err != nil && first == nil && !blankJSON(line) {
			first = d.bad(sample.line, err)
		}
		for _, e := range entries {
			if len(columns) < mostColumns && !slices.Contains(columns, e.Key) {
				columns = append(columns, strings.Clone(e.Key))
			}
		}
	}
	if columns == nil && d.Columns == nil && first != nil {
		return nil, fmt.Errorf("%s; JSON Lines has one whole object on each line", first.Error())
	}
	return columns, nil
}

// blankJSON also passes the brackets of an array that has one object a line.
func blankJSON(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line == "[" || line == "]"
}

func (d *jsonDecoder) object(line string) (topology.Map, error) {
	v, err := d.parser.Parse(strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")), ","))
	entries, ok := v.AsMap()
	if err == nil && !ok {
		err = errors.New("the line holds a " + v.Type().String() + ", not an object")
	}
	return entries, err
}

func (d *jsonDecoder) row(dst []topology.Value) error {
	line, err := d.nextLine()
	for err == nil && blankJSON(line) {
		line, err = d.nextLine()
	}
	if err != nil || dst == nil {
		return err
	}
	entries, err := d.object(line)
	if err != nil {
		return d.bad(d.line, err)
	}
	clear(dst)
	for _, e := range entries {
		i, known := d.at[e.Key]
		switch {
		case known && i >= 0:
			dst[i] = e.Value
		case !known && !d.Chosen && len(d.at) < len(d.Columns)+mostColumns:
			d.at[strings.Clone(e.Key)] = -1
			d.notice(":%d: key %q is not among the columns and is left out; list it under columns", d.line, e.Key)
		}
	}
	return nil
}
