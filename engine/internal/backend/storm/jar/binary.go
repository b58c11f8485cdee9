package jar

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// ownModule is the module, and the main package, of the plain stormtui.
const ownModule = "stormtui"

// Binary is a stormtui program that is to run on Storm's workers.
type Binary struct {
	Path     string
	OS, Arch string
	// Dynamic is set when it needs the C library of the system that built it.
	Dynamic bool
	main    string
}

// Inspect reads what a program is, without running it.
func Inspect(path string) (*Binary, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a stormtui program: it was not built by Go", path)
	}
	isOurs := func(m *debug.Module) bool { return m.Path == ownModule }
	if !isOurs(&info.Main) && !slices.ContainsFunc(info.Deps, isOurs) {
		return nil, fmt.Errorf("%s is not a stormtui program: it is %s", path, info.Path)
	}
	b := &Binary{Path: path, main: info.Path}
	for _, s := range info.Settings {
		switch s.Key {
		case "GOOS":
			b.OS = s.Value
		case "GOARCH":
			b.Arch = s.Value
		}
	}
	if f, err := elf.Open(path); err == nil {
		defer f.Close()
		b.Dynamic = slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	}
	return b, nil
}

func (b *Binary) String() string {
	if b.Dynamic {
		return "for " + b.OS + "/" + b.Arch + ", dynamically linked"
	}
	return "for " + b.OS + "/" + b.Arch
}

// Lacks returns those of the registered Go kinds that the program does not hold.
// It asks a program that runs here. Of any other it can only see whether it is
// the plain stormtui and whether the names occur in it, so sure may be false.
func (b *Binary) Lacks(ctx context.Context, goKinds []string) (missing []string, sure bool) {
	if len(goKinds) == 0 || b.main == ownModule {
		return goKinds, true
	}
	missing = slices.Clone(goKinds)
	if held, err := b.ask(ctx); err == nil {
		return slices.DeleteFunc(missing, func(kind string) bool { return slices.Contains(held, kind) }), true
	}
	content, err := os.ReadFile(b.Path)
	missing = slices.DeleteFunc(missing, func(kind string) bool { return err != nil || bytes.Contains(content, []byte(kind)) })
	return missing, len(missing) > 0
}

func (b *Binary) ask(ctx context.Context) ([]string, error) {
	if b.OS != runtime.GOOS || b.Arch != runtime.GOARCH {
		return nil, fmt.Errorf("a program %s does not run here", b)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.Path, "multilang", "--kinds")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	return strings.Split(string(out), "\n"), err
}
