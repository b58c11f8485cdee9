package tui_test

import (
	"strings"
	"testing"

	"stormtui/internal/peertest"
	"stormtui/tui"
	"stormtui/tui/internal/tuitest"
)

// tour presses each group of keys, and looks for a secret after every key.
func tour(t *testing.T, d *tuitest.Driver, groups ...string) {
	t.Helper()
	for _, keys := range groups {
		for key := range strings.FieldsSeq(keys) {
			d.Press(key)
			if d.Shows(peertest.Secret) {
				t.Fatalf("at %s in %q:\n%s", key, keys, d.Screen())
			}
		}
	}
}

func TestNoScreenShowsASecret(t *testing.T) {
	for file, text := range map[string]string{"vault.yaml": peertest.SecretTopology, "vault.flux": peertest.SecretFlux} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			d := tuitest.Start(t, tuitest.Config{Options: tui.Options{File: file, Width: 200, Height: 70}, Files: map[string]string{file: text}})
			d.See("rows")
			for range 3 {
				tour(t, d, "enter esc", "o down down enter esc esc", "1 right")
			}
			tour(t, d, "t o down enter esc esc", "1 y z esc esc")

			d.Press("s").See("✓ start")
			tour(t, d, "2"+strings.Repeat(" up pgdown", 12), "3 tab tab tab = esc")
			d.Press("?").Pick("running conf")
			tour(t, d, "pgdown pgdown pgdown esc", "4 e t down esc tab tab tab tab tab right e")
			if file == "vault.yaml" {
				d.ClickOn("Logs").See("cannot log in with ********")
			}
			tour(t, d, "4", "5")
			for _, node := range []string{"code/vault", "taskerrors/vault", "stormconf", "stormcode"} {
				d.Press("/").Type(node)
				tour(t, d, "enter tab pgdown pgdown tab esc")
			}
			tour(t, d, "3 P", "0")
		})
	}
}
