package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/views"
)

func (a *program) submitCommand() *cobra.Command {
	var inactive, explain bool
	c := &cobra.Command{
		Use:   "submit FILE",
		Short: "Submit a topology, which runs on after this command ends",
		Long: "Takes the file through the submission pipeline of a zk:// or storm:// cluster.\n" +
			"A refusal at any step, or Ctrl-C, undoes the steps before it.",
		Example:           "  stormtui submit topology.yaml --cluster zk://localhost:2181\n  stormtui submit topology.yaml --cluster prod --name canary --inactive",
		Args:              takes(1, 1),
		ValidArgsFunction: completeFiles,
		RunE: func(c *cobra.Command, args []string) error {
			err := a.onCluster(c, func(ctx context.Context, on connection) error { return a.submit(ctx, on, args[0], inactive, explain) })
			if _, said := errors.AsType[reported](err); err != nil && !said {
				a.printUnread(args[0], err)
			}
			return exitWith(exitStatus(err))
		},
	}
	c.Flags().BoolVar(&inactive, "inactive", false, "start with the spouts stopped")
	c.Flags().BoolVar(&explain, "explain", false, "say what each step decided and wrote")
	return c
}

func (a *program) submit(ctx context.Context, on connection, file string, inactive, explain bool) error {
	doc, err := on.engine.Open(file)
	if err != nil {
		return err
	}
	req, err := on.engine.RequestToRun(ctx, doc, on.view)
	if err != nil {
		return err
	}
	req.Inactive = inactive
	for _, f := range on.engine.Check(doc, on.view).Findings() {
		if f.Severity == topology.Warning {
			a.warn("%s", findingText(f))
		}
	}
	p := a.follow(ctx, on.Submit(req))
	a.printSubmission(file, p, explain)
	if p.Err == nil {
		return nil
	}
	if p.Err.Kind == cluster.TopologyAssign {
		a.warnOfNoHost(on.Snapshot(), "it has no slots")
	}
	return exitWith(exitStatus(p.Err))
}

// follow runs a submission to its end or to Ctrl-C, and shows an upload's progress.
func (a *program) follow(ctx context.Context, s cluster.Submission) cluster.Progress {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	interrupted := onInterrupt(listening, stop)
	stepping, cancel := context.WithCancel(listening)
	defer cancel()
	ended := make(chan cluster.Progress, 1)
	go func() { ended <- cluster.Finish(stepping, s) }()

	drawn := false
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case p := <-ended:
			if drawn {
				fmt.Fprint(a.stderr, "\r\x1b[K")
			}
			return p
		case <-interrupted:
			interrupted = nil
			cancel()
		case <-tick:
			if p := s.Progress(); p.Sent < p.Size && terminalWidth(a.stderr) > 0 {
				drawn = true
				fmt.Fprintf(a.stderr, "\ruploading %s of %s\x1b[K", views.Bytes(p.Sent), views.Bytes(p.Size))
			}
		}
	}
}
