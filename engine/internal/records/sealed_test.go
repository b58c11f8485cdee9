package records

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"stormtui/engine/internal/seal"
	"stormtui/engine/topology"
)

// sealedFixture holds a sealed code record with an update, and then a checkpoint.
// Every later release must open it: never change this file.
const sealedFixture = "testdata/sealed.txt"

func identity(secret string) *seal.Identity {
	return seal.NewIdentity(func() []byte { return []byte(secret) })
}

func TestWhatWasSealedStillOpens(t *testing.T) {
	const id = "w-1-1767225600"
	text, err := os.ReadFile(sealedFixture)
	must(t, err)
	lines := strings.Split(string(text), "\n")
	stored, err := Decode[Code]([]byte(lines[0]))
	must(t, err)
	if _, err := stored.Open(id, identity("bob")); !errors.Is(err, seal.ErrLocked) || strings.Contains(string(text), "hunter") {
		t.Errorf("it is not sealed against others: %v", err)
	}
	if _, err := stored.Open("other-2-1767225600", identity("host")); !errors.Is(err, seal.ErrDamaged) {
		t.Errorf("under another id it gave %v", err)
	}
	code, err := stored.Open(id, identity("host"))
	must(t, err)
	checkpoint, err := Decode[Checkpoint]([]byte(lines[1]))
	must(t, err)
	path, parts := Checkpoints.Path(id)+"/@2", map[string][]byte{"gone": {}}
	must(t, checkpoint.ApplyTo(parts, path, code.Key, 100))
	got := fmt.Sprintf("%s %s %s %q", code.Signature, topology.Object(code.Conf), topology.Object(code.Topology.Spouts[0].With), parts)
	if want := `signed {"db.password":"hunter2","new.password":"hunter3"} {"token":"hunter1"} map["kept":"hunter4"]`; got != want {
		t.Errorf("read %s", got)
	}
	if err := checkpoint.ApplyTo(parts, path, code.Key, 5); !errors.Is(err, ErrTooMuchState) {
		t.Errorf("with too little memory it gave %v", err)
	}
}
