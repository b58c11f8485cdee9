package seal

import (
	"bytes"
	"errors"
	"testing"
)

func identity(secret string) *Identity { return NewIdentity(func() []byte { return []byte(secret) }) }

func TestOnlyThoseInTheLockOpenAndOnlyWhatWasSealedThere(t *testing.T) {
	key, err := NewKey(identity("host").Public(), identity("ann").Public())
	if err != nil {
		t.Fatal(err)
	}
	sealed := key.Seal("/code/a", []byte("hunter2"))
	if bytes.Contains(sealed, []byte("hunter2")) {
		t.Error("the secret is in clear")
	}
	for _, holder := range []string{"host", "ann"} {
		unlocked, err := identity(holder).Unlock(key.Lock)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := unlocked.Open("/code/a", sealed); string(data) != "hunter2" {
			t.Errorf("%s read %q (%v)", holder, data, err)
		}
	}
	bob := identity("bob")
	if _, err := bob.Unlock(key.Lock); !errors.Is(err, ErrLocked) {
		t.Errorf("bob got %v", err)
	}
	if _, err := bob.Unlock(Lock{bob.Public(): key.Lock[identity("ann").Public()]}); !errors.Is(err, ErrDamaged) {
		t.Errorf("under ann's copy bob got %v", err)
	}
	if _, err := key.Open("/code/b", sealed); !errors.Is(err, ErrDamaged) {
		t.Errorf("in another place it gave %v", err)
	}
	for _, damaged := range [][]byte{nil, sealed[:5], sealed[:len(sealed)-1]} {
		if _, err := key.Open("/code/a", damaged); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut to %d bytes it gave %v", len(damaged), err)
		}
	}
	if _, err := NewKey("not a key"); err == nil {
		t.Error("anything passes for a public key")
	}
}
