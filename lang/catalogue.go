package lang

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

//go:embed zh/*.yaml
var files embed.FS

var chinese = sync.OnceValue(func() *catalogue {
	entries, err := readEntries(Chinese)
	if err != nil {
		panic(err) // the files are part of the program, and a test reads them
	}
	return newCatalogue(language.SimplifiedChinese, entries)
})

func readEntries(dir string) (map[string]string, error) {
	names, err := fs.Glob(files, dir+"/*.yaml")
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var entries map[string]string
		if err := yaml.Unmarshal(text, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for english, translation := range entries {
			if all[english] != "" {
				return nil, fmt.Errorf("%s: %q is in another file too", name, english)
			}
			all[english] = translation
		}
	}
	return all, nil
}

// catalogue finds the entry for a text, and has x/text print it.
type catalogue struct {
	printer *message.Printer
	whole   map[string]bool
	// patterns are tried in order, those with most words first.
	patterns []pattern

	mu sync.Mutex
	// recent spares each frame the search. It holds "" for a text with no entry.
	recent map[string]string
}

const mostRecent = 8192

type pattern struct {
	key   string
	match *regexp.Regexp
	verbs []string
}

var (
	verb       = regexp.MustCompile(`%[dsv]`)
	expansions = strings.NewReplacer("%d", `(-?[0-9](?:[0-9.,-]*[0-9])?)`, "%s", "(.+?)", "%v", "(.+?)", `\(s\)`, "s?")
)

func newCatalogue(tag language.Tag, entries map[string]string) *catalogue {
	builder := catalog.NewBuilder()
	c := &catalogue{whole: map[string]bool{}, recent: map[string]string{}}
	for key, translation := range entries {
		_ = builder.SetString(tag, key, translation) // fails only for ${variables}, which we do not use
		verbs := verb.FindAllString(key, -1)
		if verbs == nil {
			c.whole[key] = true
			continue
		}
		match := regexp.MustCompile("^" + expansions.Replace(regexp.QuoteMeta(key)) + "$")
		c.patterns = append(c.patterns, pattern{key, match, verbs})
	}
	slices.SortFunc(c.patterns, func(a, b pattern) int { return cmp.Or(len(b.key)-len(a.key), strings.Compare(a.key, b.key)) })
	c.printer = message.NewPrinter(tag, message.Catalog(builder))
	return c
}

// translate returns "" for a text that has no entry.
func (c *catalogue) translate(english string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	translation, known := c.recent[english]
	if known {
		return translation
	}
	if len(c.recent) >= mostRecent {
		clear(c.recent)
	}
	c.recent[english] = c.search(english)
	return c.recent[english]
}

func (c *catalogue) search(english string) string {
	if c.whole[english] {
		return c.printer.Sprintf(english)
	}
	for _, p := range c.patterns {
		if args := c.arguments(p, english); args != nil {
			return c.printer.Sprintf(p.key, args...)
		}
	}
	return ""
}

// arguments returns what stands in english for p's verbs, or nil if p is not its pattern.
func (c *catalogue) arguments(p pattern, english string) []any {
	parts := p.match.FindStringSubmatch(english)
	if parts == nil {
		return nil
	}
	args := make([]any, len(p.verbs))
	for i, part := range parts[1:] {
		if p.verbs[i] == "%v" {
			part = c.search(part)
		}
		if part == "" {
			return nil
		}
		args[i] = part
	}
	return args
}

func (c *catalogue) recentWith(english string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []string
	for text, translation := range c.recent {
		if translation != "" && strings.Contains(text, english) {
			found = append(found, translation)
		}
	}
	return found
}
