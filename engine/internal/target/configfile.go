package target

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/near"
)

const configVersion = 1

// configFile reads the config file. Its errors give positions and keys but no
// values, one of which may be a password in the wrong place.
type configFile struct{ path string }

// fields maps the keys of a mapping to what reads their values.
type fields map[string]func(*yaml.Node) error

func parseConfig(path string, text []byte) (Config, error) {
	config, f := Config{Path: path}, configFile{path}
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	if len(doc.Content) == 0 {
		return config, nil
	}
	// The version comes first, so that a newer file is not blamed for its new keys.
	if err := f.each(doc.Content[0], f.version); err != nil {
		return config, err
	}
	err := f.mapping(doc.Content[0], fields{
		"version": func(*yaml.Node) error { return nil },
		"theme":   f.text(&config.Theme),
		"owner":   f.text(&config.Owner),
		"clusters": func(n *yaml.Node) error {
			return f.each(n, func(key, value *yaml.Node) error {
				t, err := f.cluster(key, value)
				config.Clusters = append(config.Clusters, t)
				return err
			})
		},
	})
	if err != nil {
		return Config{Path: path}, err
	}
	return config, nil
}

func (f configFile) version(key, value *yaml.Node) error {
	if key.Value != "version" {
		return nil
	}
	switch version, err := strconv.Atoi(value.Value); {
	case err != nil || version < 1:
		return f.errorf(value, "version must be %d", configVersion)
	case version > configVersion:
		return f.errorf(value, "this file has version %d and this stormtui reads version %d; upgrade stormtui", version, configVersion)
	}
	return nil
}

func (f configFile) cluster(key, value *yaml.Node) (Target, error) {
	if name := key.Value; !validClusterName(name) || name == string(cluster.Local) || name == "virtual" {
		return Target{}, f.errorf(key, "a cluster's name is one word, other than local and virtual")
	}
	var url string
	var a Access
	read := f.text(&url)
	if value.Kind == yaml.MappingNode {
		read = func(n *yaml.Node) error {
			return f.mapping(n, fields{
				"url": f.text(&url), "owner": f.text(&a.Owner), "user": f.text(&a.User),
				"password_env": f.text(&a.PasswordEnv), "password_file": f.file(&a.PasswordFile),
				"sasl": f.sasl(&a.SASL),
				"tls":  f.tls(&a.TLS), "no_discovery": f.flag(&a.NoDiscovery), "session_timeout": f.timeout(&a.SessionTimeout),
			})
		}
	}
	if err := read(value); err != nil {
		return Target{}, err
	}
	t, err := Parse(url)
	switch {
	case url == "":
		return t, f.errorf(key, "cluster %s needs a url", key.Value)
	case t.Kind == cluster.Local:
		return t, f.errorf(value, "the local cluster needs no name; give a zk:// or storm:// URL")
	case err != nil:
		return t, f.errorf(value, "%v", err)
	case a.SASL.Mechanism != "" && t.Kind != cluster.Storm:
		return t, f.errorf(key, "cluster %s has sasl, which only a storm:// cluster takes", key.Value)
	case a.PasswordEnv != "" && a.PasswordFile != "":
		return t, f.errorf(key, "cluster %s has both password_env and password_file; keep one", key.Value)
	}
	t.Name, t.Access = key.Value, a
	return t, nil
}

func (f configFile) tls(into *TLS) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		if n.Kind == yaml.ScalarNode {
			return f.flag(&into.On)(n)
		}
		into.On = true
		return f.mapping(n, fields{
			"ca": f.file(&into.CA), "cert": f.file(&into.Cert), "key": f.file(&into.Key),
			"server_name": f.text(&into.ServerName),
		})
	}
}

func (f configFile) each(n *yaml.Node, visit func(key, value *yaml.Node) error) error {
	if n.ShortTag() == "!!null" {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		return f.errorf(n, "expected keys and values, as key: value")
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		if seen[key.Value] {
			return f.errorf(key, "%q is given twice", key.Value)
		}
		seen[key.Value] = true
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (f configFile) mapping(n *yaml.Node, known fields) error {
	return f.each(n, func(key, value *yaml.Node) error {
		if read, ok := known[key.Value]; ok {
			return read(value)
		}
		if strings.HasPrefix(key.Value, "password") {
			return f.errorf(key, "a password does not go in this file; give a cluster password_env or password_file")
		}
		keys := slices.Sorted(maps.Keys(known))
		if meant, ok := near.Nearest(key.Value, keys); ok {
			return f.errorf(key, "unknown key %q; did you mean %q?", key.Value, meant)
		}
		return f.errorf(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(keys, ", "))
	})
}

func (f configFile) text(into *string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		if n.Kind != yaml.ScalarNode {
			return f.errorf(n, "expected a single value")
		}
		if n.ShortTag() != "!!null" {
			*into = n.Value
		}
		return nil
	}
}

// file reads a path, which starts from the config folder or, with "~/", the home.
func (f configFile) file(into *string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		if err := f.text(into)(n); err != nil || *into == "" || filepath.IsAbs(*into) {
			return err
		}
		rest, atHome := strings.CutPrefix(*into, "~/")
		base := filepath.Dir(f.path)
		var err error
		if atHome {
			base, err = os.UserHomeDir()
		}
		*into = filepath.Join(base, rest)
		return err
	}
}

func (f configFile) flag(into *bool) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		word := strings.ToLower(n.Value)
		*into = slices.Contains([]string{"true", "yes", "on"}, word)
		if n.Kind != yaml.ScalarNode || !*into && !slices.Contains([]string{"false", "no", "off", ""}, word) {
			return f.errorf(n, "expected true or false")
		}
		return nil
	}
}

func (f configFile) timeout(into *time.Duration) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		if !parseTimeout(into, n.Value) {
			return f.errorf(n, "expected %s", timeoutForm)
		}
		return nil
	}
}

func (f configFile) errorf(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %s", f.path, at.Line, at.Column, fmt.Sprintf(format, args...))
}
