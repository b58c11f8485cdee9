//go:build !race

package tui_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stormtui/engine/app"
	"stormtui/internal/peertest"
	"stormtui/tui"
	"stormtui/tui/internal/tuitest"
)

const wordsMain = `import org.apache.storm.*;
import org.apache.storm.testing.*;

public class Words {
    public static void main(String[] args) throws Exception {
        var builder = new org.apache.storm.topology.TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("counter", new TestWordCounter()).shuffleGrouping("words");
        if (Words.class.getResource("second-build") != null) {
            builder.setBolt("added", new TestWordCounter()).shuffleGrouping("words");
        }
        StormSubmitter.submitTopology("words", new Config(), builder.createTopology());
    }
}`

func TestAJarIsNeverSavedOverAndIsReloadedWithItsOverlay(t *testing.T) {
	storm, err := peertest.StormClasspath()
	peertest.Check(t, err)
	classes, err := peertest.CompileJava(storm, map[string]string{"Words.java": wordsMain})
	peertest.Check(t, err)
	t.Setenv("JAVA_TOOL_OPTIONS", strings.Join(peertest.QuickJVM, " "))
	build := func(mark string) string {
		var jar bytes.Buffer
		archive := zip.NewWriter(&jar)
		_, err := archive.Create(mark)
		must(t, errors.Join(err, archive.AddFS(os.DirFS(classes)), archive.Close()))
		return jar.String()
	}
	first := build("first-build")
	d := tuitest.Start(t, tuitest.Config{
		Options: tui.Options{File: "app.jar", Width: 140, Height: 40}, Files: map[string]string{"app.jar": first},
		Settings: app.Settings{Java: app.JavaSettings{Main: "Words"}, Storm: app.StormSettings{Jars: []string{filepath.Dir(filepath.SplitList(storm)[0])}}},
	})
	d.See("counter").Press("l", "+").See("java ×2").Press("ctrl+s").See("are not saved")
	same(t, d.ReadFile("app.jar"), first)
	d.WriteFile("app.jar", build("second-build")).See("Reloaded app.jar", "added", "java ×2")
}
