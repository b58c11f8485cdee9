package app

import "stormtui/engine/internal/target"

// Config is what the user's config file says.
type Config struct {
	Theme    string
	Clusters []NamedCluster
}

// NamedCluster is a cluster that --cluster can name.
type NamedCluster struct{ Name, URL string }

// LoadConfig reads the user's config file. Having none is no error.
func LoadConfig() (Config, error) {
	file, err := target.LoadConfig()
	config := Config{Theme: file.Theme}
	for _, t := range file.Clusters {
		config.Clusters = append(config.Clusters, NamedCluster{t.Name, t.String()})
	}
	return config, err
}
