package kafka

import (
	"reflect"
	"testing"
)

// savedRows is a checkpoint of format 1: 300 rows are written, and three wait. Never change it.
const savedRows = "\x01\xd8\x04" + "\x02k\x04v1" + "\x01\x00" + "\x00\x01"

func TestRowsInACheckpointOpenWholeOrNotAtAll(t *testing.T) {
	p := &producer{}
	if err := p.load([]byte(savedRows)); err != nil {
		t.Fatal(err)
	}
	want := []row{{[]byte("k"), []byte("v1")}, {nil, []byte{}}, {[]byte{}, nil}}
	if p.written != 300 || p.released != 303 || !reflect.DeepEqual(p.rows, want) {
		t.Errorf("loaded %d, %d and %q", p.written, p.released, p.rows)
	}
	if saved, err := p.Prepare(); err != nil || string(saved) != savedRows {
		t.Errorf("saved %q, %v", saved, err)
	}
	for _, damaged := range []string{"", "\x01", savedRows[:7], savedRows[:len(savedRows)-1], "\x02" + savedRows[1:]} {
		if err := new(producer).load([]byte(damaged)); err == nil {
			t.Errorf("%q was loaded", damaged)
		}
	}
}
