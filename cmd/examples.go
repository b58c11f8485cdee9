package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"stormtui/engine/app"
)

func (a *program) examplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "examples [NAME [DIR]]",
		Short:   "List the embedded examples, or write one out",
		Long:    "Lists the embedded examples, or writes one into DIR (default: a folder of its name).\nexample:NAME works wherever a FILE does.",
		Example: "  stormtui examples wordcount\n  stormtui run example:wordcount",
		Args:    takes(0, 2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return exampleNames(""), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				a.listExamples()
				return nil
			}
			name := strings.TrimPrefix(args[0], app.ExamplePrefix)
			return a.writeExample(name, append(args[1:], name)[0])
		},
	}
}

func exampleNames(prefix string) []string {
	var names []string
	for _, e := range app.Examples() {
		names = append(names, cobra.CompletionWithDesc(prefix+e.Name, e.About))
	}
	return names
}

func (a *program) listExamples() {
	type example struct {
		Name  string `json:"name"`
		About string `json:"about"`
	}
	var list struct {
		Examples []example `json:"examples"`
	}
	var rows [][]string
	for _, e := range app.Examples() {
		list.Examples = append(list.Examples, example{e.Name, e.About})
		rows = append(rows, []string{e.Name, e.About})
	}
	if a.json {
		a.printJSON(list)
		return
	}
	a.say("%s", table("ll", rows))
}

func (a *program) writeExample(name, dir string) error {
	files, err := app.WriteExample(name, dir)
	switch {
	case err != nil:
		return err
	case a.json:
		a.printJSON(struct {
			OK    bool     `json:"ok"`
			Files []string `json:"files"`
		}{true, files})
	default:
		a.say("%s", strings.Join(files, "\n"))
	}
	return nil
}
