package cmd

import "github.com/spf13/cobra"

func (a *program) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of the topology file, for editors",
		Example: "  stormtui schema >stormtui.schema.json\n  stormtui schema --rules storm",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			e, err := a.engine()
			if err == nil {
				a.write(e.Schema())
			}
			return err
		},
	}
}
