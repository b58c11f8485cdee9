package nimbus

import (
	"errors"

	"stormtui/engine/internal/records"
	"stormtui/engine/internal/seal"
	"stormtui/engine/internal/store"
)

// makeKey gives the code a key that the submitter and the host can unlock.
func (s *submission) makeKey() (err error) {
	s.code.Key, err = seal.NewKey(s.Identity.Public())
	if err == nil {
		_, err = s.grantHost()
	}
	return err
}

// grantHost lets the host of the moment unlock the code, and reports whether it could not before.
func (s *submission) grantHost() (granted bool, err error) {
	host, err := s.HostKey()
	if err != nil || host == "" || s.code.Key.Lock.Opens(host) {
		return false, err
	}
	return true, s.code.Key.Grant(host)
}

// sealToNewHost stores the code again if a host with another key has been
// elected since store-code.
func (s *submission) sealToNewHost() error {
	if s.code.Key == nil {
		return nil
	}
	granted, err := s.grantHost()
	s.lockChanged = s.lockChanged || granted
	if err != nil || !s.lockChanged {
		return err
	}
	return s.write(records.Set(records.Codes.Path(s.id), s.code.Stored(s.id), store.AnyVersion))
}

// openIfAble returns the real code or, to a user without its key, the masked copy.
func (n *Nimbus) openIfAble(id string, stored *records.Code) (*records.Code, error) {
	code, err := stored.Open(id, n.Identity)
	if errors.Is(err, seal.ErrLocked) {
		return stored, nil
	}
	return code, err
}
