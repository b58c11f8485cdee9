package java

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/internal/peertest"
)

func TestParseClassFindsThePublicConstructors(t *testing.T) {
	classes, err := peertest.CompileJava(".", map[string]string{"Sample.java": `
public class Sample extends java.util.ArrayList<String> {
    static final long WIDE = 1L << 40;
    static final double HALF = 0.5;
    public Sample() { Runnable r = () -> add("x" + size()); }
    public Sample(boolean b, Long n, String[][] names) {}
    Sample(int hidden) {}
}`})
	peertest.Check(t, err)
	data, err := os.ReadFile(filepath.Join(classes, "Sample.class"))
	peertest.Check(t, err)
	got, err := ParseClass(data)
	want := Class{Super: "java.util.ArrayList", Concrete: true, Constructors: [][]string{nil, {"boolean", "java.lang.Long", "java.lang.String[][]"}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := ParseClass(data[:len(data)/2]); err == nil {
		t.Error("half a class file was read")
	}
}

func TestDescribeLooksInsideStormsWrappers(t *testing.T) {
	wrapped := stream(streamHeader)
	wrapped.object("org.apache.storm.topology.BasicBoltExecutor", 1, "bolt")
	wrapped.object("com.example.Split", 1)
	for want, object := range map[string][]byte{"com.example.Split": wrapped, PartialKeyClass: PartialKey([]string{"word"}), "": []byte("sr")} {
		if got := Describe(object).Class; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add(PartialKey([]string{"😀"}))
	f.Add([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x3d\x00\x03\x01\x00\x06<init>\x01\x00\x04([L)\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x01\x00\x01\x00\x02\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if class, err := ParseClass(data); err != nil && class.Constructors != nil {
			t.Errorf("%v, yet %v", err, class)
		}
		if name := Describe(data).Class; name != "" && !className.MatchString(name) {
			t.Errorf("%q is no class name", name)
		}
	})
}
