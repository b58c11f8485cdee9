package sasl

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// digestURI is fixed in Storm, whatever host was dialled.
const digestURI = "storm_thrift_server/localhost"

// Digest is DIGEST-MD5, of RFC 2831: each side proves that it knows the password.
type Digest struct {
	User, Password string
	// proof is what the server must answer.
	proof string
}

// Name implements Mechanism.
func (*Digest) Name() string { return "DIGEST-MD5" }

// Respond implements Mechanism.
func (d *Digest) Respond(_ context.Context, challenge []byte) ([]byte, error) {
	if challenge == nil {
		return nil, nil
	}
	given := directives(challenge)
	realm, nonce, own := given["realm"], given["nonce"], rand.Text()
	if nonce == "" || d.proof != "" {
		return nil, errors.New("the server sent a challenge that is not DIGEST-MD5's")
	}
	secret := md5.Sum([]byte(latin1(d.User) + ":" + latin1(realm) + ":" + latin1(d.Password)))
	session := hexMD5(string(secret[:]) + ":" + nonce + ":" + own)
	sign := func(method string) string {
		return hexMD5(session + ":" + nonce + ":00000001:" + own + ":auth:" + hexMD5(method+":"+digestURI))
	}
	d.proof = sign("")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	return fmt.Appendf(nil, `charset=utf-8,username="%s",realm="%s",nonce="%s",nc=00000001,cnonce="%s",digest-uri="%s",response=%s,qop=auth`,
		quote(d.User), quote(realm), quote(nonce), own, digestURI, sign("AUTHENTICATE")), nil
}

// Verify implements Mechanism.
func (d *Digest) Verify(outcome []byte) error {
	if d.proof == "" || subtle.ConstantTimeCompare([]byte(directives(outcome)["rspauth"]), []byte(d.proof)) != 1 {
		return errors.New("the server let us in but does not know the password, so it may not be your Nimbus")
	}
	return nil
}

func hexMD5(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }

// latin1 encodes text in ISO 8859-1 if it can be, as the RFC asks for hashing.
func latin1(text string) string {
	var encoded []byte
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			return text
		}
		encoded = append(encoded, byte(r))
	}
	return string(encoded)
}

var (
	directive = regexp.MustCompile(`([\w-]+)=(?:"((?:[^"\\]|\\.)*)"|([^,]*))`)
	escape    = regexp.MustCompile(`\\(.)`)
)

func directives(text []byte) map[string]string {
	values := map[string]string{}
	for _, m := range directive.FindAllStringSubmatch(string(text), -1) {
		values[m[1]] = escape.ReplaceAllString(m[2], "$1") + m[3]
	}
	return values
}
