package jar

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"stormtui/engine/internal/kinds"
	"stormtui/engine/topology"
)

// The kinds that our binary does not run on Storm.
const (
	ShellKind = "shell"
	JavaKind  = "java"
)

// Interpreter runs every launcher, since unpacking loses the executable bit.
const Interpreter = "sh"

const kindsLauncher = ownDir + "launch.sh"

// Launcher returns the script that starts c, by its path in the resources. No
// id is part of a script's name or text.
func Launcher(c *topology.Component) string {
	if c.Kind != ShellKind {
		return kindsLauncher
	}
	sum := sha256.Sum256([]byte(c.ID))
	return fmt.Sprintf("%sshell-%x.sh", ownDir, sum[:8])
}

// kindsScript tries the binary first, to say why if this machine cannot run it.
func kindsScript(b *Binary) string {
	return fmt.Sprintf(`[ -x %[1]s ] || chmod +x %[1]s
if ! %[1]s multilang --kinds </dev/null >/dev/null; then
	echo "stormtui cannot start on this worker ($(uname -sm)): the shipped binary is" %[2]s "- submit another with --worker-binary" >&2
	exit 126
fi
exec %[1]s multilang
`, "./"+binaryFile, quote(b.String()))
}

func shellScript(c *topology.Component) string {
	var script strings.Builder
	argv := Command(c)
	if len(argv) > 0 && strings.Contains(argv[0], "/") && !strings.HasPrefix(argv[0], "/") {
		fmt.Fprintf(&script, "[ -x %[1]s ] || chmod +x %[1]s\n", quote("./"+argv[0]))
	}
	script.WriteString("exec env --")
	env, _ := c.With.Get("env").AsMap()
	for _, e := range env {
		script.WriteString(" " + quote(e.Key+"="+e.Value.String()))
	}
	for _, word := range argv {
		script.WriteString(" " + quote(word))
	}
	return script.String() + "\n"
}

// Command returns a shell component's argv.
func Command(c *topology.Component) []string {
	for _, effect := range kinds.Effects(&topology.Topology{Bolts: []topology.Component{*c}}, "") {
		return effect.Program
	}
	return nil
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
