package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func (f *flags) addJavaFlags(root *cobra.Command) {
	set, s := root.PersistentFlags(), &f.settings.Java
	set.StringVar(&s.Main, "main", "", "open a jar by calling the main of this `class`; its arguments follow --")
	set.StringVar(&s.StormHome, "storm-home", "", "`folder` of the Apache Storm that Java classes run on (default: $STORM_HOME)")
	set.BoolVar(&s.Load, "jvm", false, "load a file's Java classes to check them, which runs their code")
}

// takeMainArguments removes what follows "--" from a command line that has --main, and keeps it for that main.
func (f *flags) takeMainArguments(args []string) []string {
	dash := slices.Index(args, "--")
	if dash < 0 || !slices.ContainsFunc(args[:dash], func(arg string) bool { return arg == "--main" || strings.HasPrefix(arg, "--main=") }) {
		return args
	}
	f.settings.Java.Args = args[dash+1:]
	return args[:dash]
}
