// Package seal encrypts what a topology keeps in a store that others can read.
//
// Each topology has a random Key, which seals its code, resources and
// checkpoints with AES-256-GCM. A copy of that Key is encrypted with HPKE
// (RFC 9180, X25519) to each Identity that may open them, and those copies are
// its Lock. When ann submits to the teacher's host:
//
//	key, _ := NewKey(teacher.Public(), ann.Public())
//	stored := key.Seal("/code/w-1", code)       // stored beside key.Lock
//	key, _ = teacher.Unlock(key.Lock)           // on any host with that submit.key
//	code, _ = key.Open("/code/w-1", stored)
package seal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
)

// The ways in which opening fails.
var (
	ErrLocked  = errors.New("sealed to another key")
	ErrDamaged = errors.New("the seal is broken")
)

const (
	keyBytes = 32
	purpose  = "stormtui sealing key"
)

var kem = hpke.DHKEM(ecdh.X25519())

// Public is the public key of an Identity, in base64.
type Public string

// Identity is a key pair.
type Identity struct {
	private func() hpke.PrivateKey
}

// NewIdentity derives a key pair from a secret, which it asks for on first use.
func NewIdentity(secret func() []byte) *Identity {
	return &Identity{sync.OnceValue(func() hpke.PrivateKey {
		private, err := kem.DeriveKeyPair(append([]byte(purpose), secret()...))
		if err != nil {
			panic(err) // X25519 takes any 32 bytes
		}
		return private
	})}
}

// Public returns what others seal to.
func (i *Identity) Public() Public {
	return Public(base64.StdEncoding.EncodeToString(i.private().PublicKey().Bytes()))
}

// Lock is a Key's secret, encrypted to each who may have it. It is stored as JSON.
type Lock map[Public][]byte

// Opens reports whether the holder of that public key can unlock l.
func (l Lock) Opens(to Public) bool { return l[to] != nil }

// Unlock returns the Key in l. A nil Identity opens nothing.
func (i *Identity) Unlock(l Lock) (*Key, error) {
	if i == nil || !l.Opens(i.Public()) {
		return nil, ErrLocked
	}
	secret, err := hpke.Open(i.private(), hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), l[i.Public()])
	if err != nil || len(secret) != keyBytes {
		return nil, ErrDamaged
	}
	return &Key{Lock: l, secret: secret}, nil
}

// Key seals and opens the records of one topology.
type Key struct {
	Lock   Lock
	secret []byte
}

// NewKey returns a random Key that the holders of these public keys can unlock.
func NewKey(to ...Public) (*Key, error) {
	k := &Key{Lock: Lock{}, secret: make([]byte, keyBytes)}
	_, _ = rand.Read(k.secret) // never fails
	for _, public := range to {
		if err := k.Grant(public); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// Grant adds the holder of a public key to the Lock.
func (k *Key) Grant(to Public) error {
	raw, decodeErr := base64.StdEncoding.DecodeString(string(to))
	public, err := kem.NewPublicKey(raw)
	if decodeErr != nil || err != nil {
		return fmt.Errorf("%q is not a public key", to)
	}
	encrypted, err := hpke.Seal(public, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), k.secret)
	if err == nil {
		k.Lock[to] = encrypted
	}
	return err
}

// Equal reports whether two keys open the same records.
func (k *Key) Equal(other *Key) bool {
	if k == nil || other == nil {
		return k == other
	}
	return bytes.Equal(k.secret, other.secret)
}

// Seal encrypts data. The label says where it belongs, so that it opens nowhere
// else. A nil Key, as on the local cluster, leaves data as it is.
func (k *Key) Seal(label string, data []byte) []byte {
	if k == nil {
		return data
	}
	return k.cipher().Seal(nil, nil, data, []byte(label))
}

// Open undoes Seal.
func (k *Key) Open(label string, sealed []byte) ([]byte, error) {
	if k == nil {
		return sealed, nil
	}
	data, err := k.cipher().Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, ErrDamaged)
	}
	return data, nil
}

func (k *Key) cipher() cipher.AEAD {
	// Both fail only for a key of another length.
	block, _ := aes.NewCipher(k.secret)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
