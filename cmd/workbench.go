package cmd

import (
	"github.com/spf13/cobra"
)

func (a *app) workbenchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stormtui [FILE]",
		Short: "A terminal workbench for Storm topologies",
		Long: "stormtui is a terminal workbench for Storm topologies: build one, see it checked as you\n" +
			"type, submit it through the nimbus pipeline, and watch it run. No JVM is needed.",
		Example:           "  stormtui\n  stormtui example:wordcount\n  stormtui topology.yaml --cluster zk://localhost:2181",
		Args:              takes(0, 1),
		ValidArgsFunction: completeFiles,
		RunE:              func(c *cobra.Command, _ []string) error { return c.Help() },
	}
}
