package sasl

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

// The logins that succeed are tested against a real Nimbus, in package storm.
func TestAServerThatCannotBeTrustedIsRefused(t *testing.T) {
	challenge := frame(nil, proceed, []byte(`realm="localhost",nonce="abc",charset=utf-8,algorithm=md5-sess`))
	for want, answers := range map[string][]byte{
		"does not know the password": frame(challenge, complete, []byte("rspauth=00000000000000000000000000000000")),
		"may not be your Nimbus":     frame(nil, complete, nil),
		"not DIGEST-MD5's":           frame(nil, proceed, []byte("hello")),
		"no SASL answer":             []byte("HTTP/1.1 400 Bad Request"),
		"it answered":                []byte("\x02\xff\xff\xff\xff"),
		"go away":                    frame(nil, 3, []byte("go away")),
	} {
		var sent bytes.Buffer
		err := Negotiate(t.Context(), struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(answers), &sent}, &Digest{User: "ann", Password: "hunter2"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(sent.String(), "hunter2") {
			t.Errorf("got %v, want %q; sent %q", err, want, &sent)
		}
	}
}
