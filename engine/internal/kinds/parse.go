package kinds

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/internal/jsonvalue"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// combinedLog is nginx's and Apache's default; their shorter common format fits it too.
const combinedLog = `^(?P<client>\S+) \S+ (?P<user>\S+) \[(?P<time:time>[^\]]+)\] ` +
	`"(?:(?P<method>[A-Z]+) (?P<url>(?P<path>[^ ?"]*)(?:[^ "\\]|\\.)*)(?: (?P<protocol>[^"]*))?|(?:[^"\\]|\\.)*)" ` +
	`(?P<status:int>\d{3}) (?P<bytes:int>\d+|-)(?: "(?P<referer>(?:[^"\\]|\\.)*)" "(?P<agent>(?:[^"\\]|\\.)*)")?`

func parseKind() *kind {
	aliases := map[string]string{"regex": "pattern", "regexp": "pattern", "expr": "pattern", "expression": "pattern", "groups": "types"}
	return &kind{read: readParse, aliases: aliases, Kind: catalog.Kind{
		Name: "parse", Role: topology.Bolt, Help: "takes a text apart with a regular expression, or as an access log or JSON",
		Outputs: "the named groups, or the JSON keys",
		Settings: boltSettings(textFieldSetting,
			catalog.Setting{Name: "pattern", Type: catalog.Text, Help: "a regular expression whose named groups become fields", Example: `'(?P<level>\w+) took (?P<ms:int>\d+)'`},
			catalog.Setting{Name: "preset", Type: catalog.Choice, Choices: []string{"combined", "json"}, Help: "in place of a pattern: an nginx or Apache access log, or a JSON object", Example: "combined"},
			catalog.Setting{Name: "fields", Type: catalog.TextList, Help: "the groups or JSON keys to emit; a.b reaches inside", Example: "[user.id, price]"},
			catalog.Setting{Name: "types", Type: catalog.Map, Help: "a field's type: text, int, float, bool, time or time:FORMAT", Example: `{ms: int, day: "time:%d/%m/%Y"}`},
		),
	}}
}

// group is one field that parse emits.
type group struct {
	name string
	// indexes are the pattern's groups of that name.
	indexes []int
	convert conversion
}

type parseBolt struct {
	bolt
	field picker
	// pattern is nil for JSON.
	pattern *regexp.Regexp
	groups  []group
	parser  jsonvalue.Parser
	row     []topology.Value
}

func readParse(r *reader) blueprint {
	p := &parseBolt{bolt: readBolt(r), field: picker{names: []string{r.textField()}}}
	b := blueprint{opaque: true, bolt: func() component.Bolt { return p }}
	text, preset := r.text("pattern"), r.choice("preset", map[string]string{"nginx": "combined", "apache": "combined", "common": "combined"})
	chosen, types := readChosenFields(r)
	switch {
	case text != "" && preset != "":
		r.refuse("preset", nil, "it takes the place of a pattern; remove one of the two")
	case preset == "json":
		p.groups = jsonGroups(r, chosen, types)
	case preset == "combined":
		types = p.readPattern(r, combinedLog).Merge(types)
	case text != "":
		types = p.readPattern(r, text).Merge(types)
	case !r.has("preset") && !slices.Contains(r.misspelt, "preset"):
		r.missing("pattern", "a regular expression with named groups, or else a preset")
	}
	if p.groups == nil {
		return b
	}
	for _, e := range types {
		p.readType(r, e)
	}
	if len(chosen) > 0 {
		p.choose(r, chosen)
	}
	b.fields, b.opaque = p.names(), false
	return b
}

// readChosenFields also takes fields as a map from name to type.
func readChosenFields(r *reader) (chosen []string, types topology.Map) {
	types, ok := r.value("types").AsMap()
	if !ok && r.has("types") {
		r.invalid("types", "a map from field to type")
	}
	typed, ok := r.value("fields").AsMap()
	if !ok {
		return r.texts("fields"), types
	}
	for _, e := range typed {
		chosen = append(chosen, e.Key)
	}
	return chosen, typed.Merge(types)
}

func jsonGroups(r *reader, names []string, types topology.Map) (groups []group) {
	if declared, _ := r.component.Output(topology.DefaultStream); len(names) == 0 && !r.component.UnknownOutputs {
		names = declared.Fields
	}
	for _, e := range types {
		names = union(names, []string{e.Key})
	}
	for _, name := range names {
		groups = append(groups, group{name: name})
	}
	if groups == nil {
		r.missing("fields", "the JSON keys to emit")
	}
	return groups
}

type compiledPattern struct {
	*regexp.Regexp
	types topology.Map
}

var (
	patterns   memo[string, compiledPattern]
	typedGroup = regexp.MustCompile(`\(\?P?<(\w+):([^>]+)>`)
)

// readPattern returns the types written inside the pattern, as in (?P<status:int>...).
func (p *parseBolt) readPattern(r *reader, text string) topology.Map {
	compiled, err := patterns.get(text, func() (c compiledPattern, err error) {
		for _, m := range typedGroup.FindAllStringSubmatch(text, -1) {
			c.types = c.types.With(m[1], topology.String(m[2]))
		}
		c.Regexp, err = regexp.Compile(typedGroup.ReplaceAllString(text, "(?P<$1>"))
		return c, err
	})
	if err != nil {
		r.refuse("pattern", nil, "%s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		return nil
	}
	p.pattern = compiled.Regexp
	for i, name := range p.pattern.SubexpNames() {
		if at := slices.IndexFunc(p.groups, func(g group) bool { return g.name == name }); at >= 0 {
			p.groups[at].indexes = append(p.groups[at].indexes, i)
		} else if name != "" {
			p.groups = append(p.groups, group{name: name, indexes: []int{i}})
		}
	}
	if p.groups == nil {
		r.refuse("pattern", nil, "it has no named group, such as (?P<name>...)")
	}
	return compiled.types
}

func (p *parseBolt) names() []string {
	names := make([]string, len(p.groups))
	for i, g := range p.groups {
		names[i] = g.name
	}
	return names
}

func (p *parseBolt) choose(r *reader, chosen []string) {
	names, all := p.names(), p.groups
	p.groups = nil
	for _, name := range chosen {
		i := slices.Index(names, name)
		if i < 0 {
			r.refuse("fields", nil, "there is no group %q, only: %s", name, listOr(names, ""))
			p.groups = append(p.groups, group{name: name})
			continue
		}
		p.groups = append(p.groups, all[i])
	}
}

func (p *parseBolt) readType(r *reader, e topology.Entry) {
	names := p.names()
	i := slices.Index(names, e.Key)
	if i < 0 {
		problem := r.refuse("types", []string{e.Key}, "there is no group %q, only: %s", e.Key, listOr(names, ""))
		if nearest, ok := near.Nearest(e.Key, names); ok {
			problem.suggest(nearest, document.RenameKey(r.path(r.at("types", e.Key)...), nearest))
		}
		return
	}
	var err error
	if p.groups[i].convert, err = converter(e.Value); err != nil {
		r.refuse("types", []string{e.Key}, "%v", err)
	}
}

func (p *parseBolt) Prepare(ctx component.Context, out *component.Collector) error {
	p.row = make([]topology.Value, len(p.groups))
	return p.prepare(ctx, out, p.names())
}

func (p *parseBolt) Execute(t *component.Tuple) (err error) {
	if !p.begin(t) {
		return nil
	}
	v := p.field.pick(t)[0]
	switch {
	case v.IsNull() || strings.TrimSpace(v.String()) == "":
		p.out.Ack(t) // a blank line is no row
		return nil
	case p.pattern == nil:
		err = p.fromJSON(v.String())
	default:
		err = p.match(v.String())
	}
	for i := 0; i < len(p.groups) && err == nil; i++ {
		if g := p.groups[i]; g.convert != nil && !p.row[i].IsNull() {
			if p.row[i], err = g.convert(p.row[i]); err != nil {
				err = fmt.Errorf("%s: %w", g.name, err)
			}
		}
	}
	if err != nil {
		return p.reject(t, err)
	}
	p.emit(t, p.row...)
	p.out.Ack(t)
	return nil
}

func (p *parseBolt) match(text string) error {
	spans := p.pattern.FindStringSubmatchIndex(text)
	if spans == nil {
		return errors.New("the pattern does not match")
	}
	clear(p.row)
	for i, g := range p.groups {
		for _, n := range g.indexes {
			if spans[2*n] >= 0 {
				p.row[i] = topology.String(text[spans[2*n]:spans[2*n+1]])
			}
		}
	}
	return nil
}

func (p *parseBolt) fromJSON(text string) error {
	v, err := p.parser.Parse(text)
	if err == nil && v.Type() != topology.MapType {
		err = fmt.Errorf("the JSON is a %s, not an object", v.Type())
	}
	for i, g := range p.groups {
		p.row[i] = reach(v, g.name)
	}
	return err
}

// reach follows a dotted path, unless a key has the dots itself.
func reach(v topology.Value, path string) topology.Value {
	entries, _ := v.AsMap()
	found, ok := entries.Lookup(path)
	if key, rest, dotted := strings.Cut(path, "."); !ok && dotted {
		return reach(entries.Get(key), rest)
	}
	return found
}
