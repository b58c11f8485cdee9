package records

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"stormtui/engine/internal/seal"
	"stormtui/engine/topology"
)

// On a shared cluster a Code has two forms. The stored one is a masked copy,
// which serves watchers and the scheduler, with the real one sealed inside it.
// Open gives the real one to whoever has a key, and Stored goes back.

// sealedFormat is the format of a Code with a seal. A release that knows no
// seals must refuse it, or it would run the masked copy.
const sealedFormat = 2

type sealedCode struct {
	Lock seal.Lock `json:"keys"`
	Code []byte    `json:"code"`
	// Updates are changes of conf by users who cannot open Code, oldest first.
	Updates []sealedUpdate `json:"updates,omitempty"`
}

type sealedUpdate struct {
	Lock seal.Lock `json:"keys"`
	Conf []byte    `json:"conf"`
}

func updateLabel(id string) string { return Codes.Path(id) + "/update" }

// IsMasked reports whether c is the stored form of a sealed Code.
func (c *Code) IsMasked() bool { return c.Sealed != nil }

// Opens reports whether the holder of that public key can run c.
func (c *Code) Opens(to seal.Public) bool { return c.Sealed == nil || c.Sealed.Lock.Opens(to) }

// Stored returns c as the store holds it for the topology id.
func (c Code) Stored(id string) Code {
	if c.Key == nil {
		return c
	}
	stored := c
	stored.Topology, stored.Conf = c.Topology.Masked(), c.Conf.Masked()
	stored.Signature, stored.Key = "", nil
	stored.Sealed = &sealedCode{Lock: c.Key.Lock, Code: c.Key.Seal(Codes.Path(id), Encode(c))}
	return stored
}

// Open returns the real form of c, or seal.ErrLocked.
func (c *Code) Open(id string, as *seal.Identity) (*Code, error) {
	if c.Sealed == nil {
		return c, nil
	}
	key, data, err := unseal(as, c.Sealed.Lock, Codes.Path(id), c.Sealed.Code)
	if err != nil {
		return nil, err
	}
	opened, err := Decode[Code](data)
	if err != nil {
		return nil, err
	}
	opened.Revision, opened.Key, opened.Sealed = c.Revision, key, nil
	for _, update := range c.Sealed.Updates {
		_, data, err := unseal(as, update.Lock, updateLabel(id), update.Conf)
		if err != nil {
			return nil, err
		}
		var conf topology.Map
		if err := json.Unmarshal(data, &conf); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		opened.Conf = opened.Conf.Merge(conf)
	}
	return opened, nil
}

func unseal(as *seal.Identity, lock seal.Lock, label string, sealed []byte) (*seal.Key, []byte, error) {
	key, err := as.Unlock(lock)
	if err != nil {
		return nil, nil, err
	}
	data, err := key.Open(label, sealed)
	return key, data, err
}

// WithConf returns c, in either form, with conf merged into its own.
func (c Code) WithConf(id string, conf topology.Map) (Code, error) {
	if c.Sealed == nil {
		c.Conf = c.Conf.Merge(conf)
		return c, nil
	}
	key, err := seal.NewKey(slices.Collect(maps.Keys(c.Sealed.Lock))...)
	if err != nil {
		return c, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	update := sealedUpdate{key.Lock, key.Seal(updateLabel(id), topology.Object(conf).AppendJSON(nil))}
	sealed := *c.Sealed
	sealed.Updates = append(slices.Clip(sealed.Updates), update)
	c.Sealed = &sealed
	c.Conf = c.Conf.Merge(conf.Masked())
	return c, nil
}
