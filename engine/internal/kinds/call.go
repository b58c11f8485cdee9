package kinds

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"stormtui/engine/topology"
)

// call is a generator or an aggregate with its arguments, however it was spelt:
//
//	uniform(1, 6)    {uniform: [1, 6]}    {uniform: {min: 1, max: 6}}    {type: uniform, min: 1, max: 6}
type call struct {
	name  string
	args  []topology.Value
	named topology.Map
}

var callText = regexp.MustCompile(`^\s*([\w-]+)\s*(?:\((.*)\)|[\s:]\s*(.*))?\s*$`)

// parseCall takes the names that known accepts.
func parseCall(v topology.Value, known func(name string) bool) (c call, ok bool) {
	if entries, isMap := v.AsMap(); isMap {
		return callFromMap(entries, known)
	}
	m := callText.FindStringSubmatch(v.String())
	if m == nil {
		return call{name: v.String()}, false
	}
	c.name = strings.ToLower(m[1])
	for arg := range strings.SplitSeq(m[2]+m[3], ",") {
		if arg = strings.TrimSpace(arg); arg == "" {
			continue
		}
		value, isNumber := toNumber(topology.String(arg))
		if !isNumber {
			value = topology.String(strings.Trim(arg, `"'`))
		}
		c.args = append(c.args, value)
	}
	return c, known(c.name)
}

func callFromMap(entries topology.Map, known func(string) bool) (c call, ok bool) {
	for _, key := range []string{"type", "kind", "op", "fn", "function"} {
		if name, found := entries.Lookup(key); found {
			c = call{name: strings.ToLower(name.String()), named: entries.Without(key)}
			return c, known(c.name)
		}
	}
	for _, e := range entries {
		if c.name = strings.ToLower(e.Key); !known(c.name) {
			continue
		}
		c.named = entries.Without(e.Key)
		if inner, isMap := e.Value.AsMap(); isMap {
			c.named = c.named.Merge(inner)
		} else if e.Value.Type() != topology.BoolType {
			c.args = toList(e.Value)
		}
		return c, true
	}
	return c, false
}

// take returns an argument by any of its names, or else the next unnamed one, or null.
func (c *call) take(names ...string) topology.Value {
	if v := c.option(names...); !v.IsNull() || len(c.args) == 0 {
		return v
	}
	v := c.args[0]
	c.args = c.args[1:]
	return v
}

// option returns an argument that must be named, or null.
func (c *call) option(names ...string) topology.Value {
	for _, e := range c.named {
		if slices.Contains(names, e.Key) {
			c.named = c.named.Without(e.Key)
			return e.Value
		}
	}
	return topology.Value{}
}

// whole is take for an integer within bounds.
func (c *call) whole(absent, least, most int64, names ...string) (int64, error) {
	v := c.take(names...)
	n, ok := toInt(v)
	switch {
	case v.IsNull():
		return absent, nil
	case !ok || n < least || n > most:
		return absent, fmt.Errorf("%s of %s must be a whole number from %d to %d, not %s", names[0], c.name, least, most, v)
	}
	return n, nil
}

// leftover refuses the arguments that were not taken.
func (c *call) leftover() error {
	switch {
	case len(c.named) > 0:
		return fmt.Errorf("%s takes no %q", c.name, c.named[0].Key)
	case len(c.args) > 0:
		return fmt.Errorf("%s has one argument too many: %s", c.name, c.args[0])
	}
	return nil
}

// namedItems returns the entries of a map, or the items of a list under the
// name that each gives itself, if any.
func namedItems(v topology.Value) topology.Map {
	if entries, ok := v.AsMap(); ok {
		return entries
	}
	var items topology.Map
	for _, item := range toList(v) {
		e := topology.Entry{Value: item}
		entries, _ := item.AsMap()
		for _, key := range []string{"name", "as"} {
			if name, ok := entries.Lookup(key); ok {
				e = topology.Entry{Key: name.String(), Value: topology.Object(entries.Without(key))}
			}
		}
		items = append(items, e)
	}
	return items
}
