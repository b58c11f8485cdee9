package cmd

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"stormtui/engine"
	"stormtui/engine/cluster"
)

func (a *app) pullCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pull NAME",
		Short:   "Print a running topology as a file of models with its measured rates",
		Example: "  stormtui pull wordcount --cluster storm://nimbus:6627 > model.yaml",
		Args:    takes(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			e, err := a.engine()
			if err != nil {
				return err
			}
			t, err := a.running(c.Context(), e, args[0])
			if err != nil {
				return err
			}
			if text := e.Pull(t).Text(); a.json {
				a.printJSON(struct {
					OK   bool   `json:"ok"`
					Text string `json:"text"`
				}{true, string(text)})
			} else {
				a.write(text)
			}
			return nil
		},
	}
}

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "diff FILE",
		Short:             "List what submitting a file would change in the running topology of its name",
		Args:              takes(1, 1),
		ValidArgsFunction: completeFiles,
		RunE:              func(c *cobra.Command, args []string) error { return a.diff(c.Context(), args[0]) },
	}
}

func (a *app) diff(ctx context.Context, file string) error {
	e, err := a.engine()
	if err != nil {
		return err
	}
	doc, err := e.Open(file)
	if err != nil {
		return err
	}
	if _, err := e.Request(doc, nil); err != nil {
		return err
	}
	t, err := a.running(ctx, e, cmp.Or(a.settings.Name, doc.Topology().Name))
	if err != nil {
		return err
	}
	lines := append([]string{}, e.Diff(doc, t)...)
	switch {
	case a.json:
		a.printJSON(struct {
			OK      bool     `json:"ok"`
			Changes []string `json:"changes"`
		}{true, lines})
	case len(lines) == 0:
		a.warn("%s is what runs as %s", file, t.ID)
	default:
		for _, line := range lines {
			a.say("%s", line)
		}
	}
	return nil
}

// running returns the topology of that name on the cluster that --cluster names.
func (a *app) running(ctx context.Context, e *engine.Engine, name string) (*cluster.Topology, error) {
	if engine.IsEmbedded(a.cluster) {
		return nil, errors.New("nothing outlasts a command on the local cluster; name a lasting one with --cluster")
	}
	now, err := a.look(ctx, e)
	if err != nil {
		return nil, err
	}
	if t := now.Topology(name); t != nil {
		return t, nil
	}
	return nil, cluster.Errorf(cluster.NotAlive, "no topology on %s is named %q; see stormtui list", now.Address, name)
}
