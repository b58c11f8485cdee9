package store

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// A record too large for its request is first written in chunks, under
// chunkDir/TOKEN beside an ephemeral marker. The caller's Multi then puts a
// manifest in the record's node and removes the marker, so readers see all of it
// or none. A token is used once: chunks with neither a marker nor a manifest
// are waste for good, and anyone may remove them.
const (
	// requestBytes stays under the server's jute.maxbuffer, past which it drops the connection.
	requestBytes = 900_000
	chunkBytes   = 512 << 10
	recordBytes  = 128 << 20
	marker       = "writing"
	manifestHead = `{"chunks":"`
)

var errDamaged = errors.New("the chunks of this record are missing or damaged")

type manifest struct {
	Token string `json:"chunks"`
	Parts int    `json:"parts"`
	Bytes int    `json:"bytes"`
}

func parseManifest(data []byte) (m manifest, ok bool) {
	ok = bytes.HasPrefix(data, []byte(manifestHead)) && json.Unmarshal(data, &m) == nil &&
		ValidName(m.Token) && 0 < m.Parts && m.Parts <= recordBytes/chunkBytes && 0 < m.Bytes && m.Bytes <= recordBytes
	return m, ok
}

func chunkPath(token, name string) string { return Join(Join(chunkDir, token), name) }

// spill moves data out of ops, the largest first, until they fit one request.
// It returns them with the removal of the markers added.
func (s *session) spill(ops []Op) (_ []Op, tokens []string, err error) {
	chosen, err := s.chooseSpills(ops)
	if err != nil {
		return nil, nil, err
	}
	for _, i := range chosen {
		token := rand.Text()
		tokens = append(tokens, token)
		s.uploads.Store(token, ops[i].Data)
		ops[i].Data, err = s.upload(token, ops[i])
		if err != nil {
			// Whatever became of the chunks, the caller's ops were not sent.
			return nil, tokens, unavailable("writing %s: %v", ops[i].Path, err)
		}
		ops = append(ops, DeleteOp(chunkPath(token, marker), AnyVersion))
	}
	return ops, tokens, nil
}

func (s *session) chooseSpills(ops []Op) (chosen []int, err error) {
	// A spilt op still costs its manifest and the removal of its marker.
	remains := 200 + s.requestSize(DeleteOp(chunkDir, AnyVersion))
	size := s.requestSize(ops...)
	order := make([]int, len(ops))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(ops[b].Data) - len(ops[a].Data) })
	for _, i := range order {
		data := ops[i].Data
		if len(data) > recordBytes {
			return nil, &OpError{i, ops[i].Path, fmt.Errorf("%w: a record holds at most %d MiB", ErrTooLarge, recordBytes>>20)}
		}
		// Data that reads as a manifest would be taken for one.
		if _, mimics := parseManifest(data); mimics || size > requestBytes && len(data) > remains {
			chosen = append(chosen, i)
			size += remains - len(data)
		}
	}
	if size > requestBytes {
		return nil, fmt.Errorf("%w: %d changes do not fit one ZooKeeper request", ErrTooLarge, len(ops))
	}
	return chosen, nil
}

// upload writes the chunks of op's data, and returns its manifest.
func (s *session) upload(token string, op Op) ([]byte, error) {
	m := manifest{Token: token, Bytes: len(op.Data)}
	ops := []Op{CreateOp(Join(chunkDir, token), []byte(op.Path)), EphemeralOp(chunkPath(token, marker), nil)}
	for chunk := range slices.Chunk(op.Data, chunkBytes) {
		if err := s.commit(append(ops, CreateOp(chunkPath(token, strconv.Itoa(m.Parts)), chunk))); err != nil {
			return nil, err
		}
		ops = nil
		m.Parts++
	}
	return json.Marshal(m)
}

// join returns the data that a manifest stands for.
func (s *session) join(m manifest) ([]byte, error) {
	if own, ok := s.uploads.Load(m.Token); ok {
		return own.([]byte), nil
	}
	chunks, errs := make([][]byte, m.Parts), make([]error, m.Parts)
	together(m.Parts, func(i int) {
		var n Node
		n, errs[i] = s.read(chunkPath(m.Token, strconv.Itoa(i)), false)
		chunks[i] = n.Data
	})
	for _, err := range errs {
		if err != nil && !errors.Is(err, ErrNoNode) {
			return nil, err
		}
	}
	if data := slices.Concat(chunks...); len(data) == m.Bytes {
		return data, nil
	}
	return nil, errDamaged
}

// tidyPeriodically clears up after writers that died.
func (s *session) tidyPeriodically() {
	for tick := time.Tick(s.dialer.sessionTimeout()); s.acl != nil; {
		s.tidy()
		select {
		case <-tick:
		case <-s.life.Done():
			return
		}
	}
}

// tidy removes waste chunks. What it cannot remove now, a later call will.
func (s *session) tidy() {
	tokens, _ := s.list(chunkDir, false)
	for _, token := range tokens {
		if _, writing := s.uploads.Load(token); writing || s.mirror.refersTo(token) {
			continue
		}
		if names, waste := s.waste(token); waste {
			var ops []Op
			for _, name := range names {
				ops = append(ops, DeleteOp(chunkPath(token, name), AnyVersion))
			}
			_ = s.commit(append(ops, DeleteOp(Join(chunkDir, token), AnyVersion)))
		}
	}
}

// waste reports whether no record needs a token's chunks, and lists them. The
// marker is read before the record, since a commit trades the one for the other.
func (s *session) waste(token string) (names []string, waste bool) {
	names, err := s.list(Join(chunkDir, token), false)
	if err != nil {
		return nil, false
	}
	if slices.Contains(names, marker) {
		// Our own is left from a write that failed.
		n, err := s.stat(chunkPath(token, marker), false)
		return names, err == nil && n.Owner == s.id
	}
	set, err := s.read(Join(chunkDir, token), false)
	if err != nil || !ValidPath(string(set.Data)) {
		return nil, false
	}
	record, err := s.read(string(set.Data), false)
	m, _ := parseManifest(record.Data)
	return names, errors.Is(err, ErrNoNode) || err == nil && m.Token != token
}
