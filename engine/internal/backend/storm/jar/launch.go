package jar

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Interpreter runs every launcher, since unpacking loses the executable bit.
const Interpreter = "sh"

const kindsLauncher = ownDir + "launch.sh"

// Launcher returns the script that starts c, by its path in the resources. No
// id is part of a script's name or text.
func Launcher(c *topology.Component, plan component.Plan) string {
	if plan.Storm.As != component.Multilang {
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

func shellScript(effect component.Effect) string {
	var script strings.Builder
	argv := effect.Program
	if len(argv) > 0 && strings.Contains(argv[0], "/") && !strings.HasPrefix(argv[0], "/") {
		fmt.Fprintf(&script, "[ -x %[1]s ] || chmod +x %[1]s\n", quote("./"+argv[0]))
	}
	script.WriteString("exec env --")
	for _, word := range slices.Concat(effect.Env, argv) {
		script.WriteString(" " + quote(word))
	}
	return script.String() + "\n"
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
