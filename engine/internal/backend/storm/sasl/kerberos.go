package sasl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Kerberos is GSSAPI, of RFC 4752. This file is the only user of the Kerberos
// library. Its errors name the hop that failed: a file here, or the KDC.
type Kerberos struct {
	// Service is Nimbus's principal, as service/host.
	Service string
	// Config is the path of krb5.conf.
	Config string
	// With a Keytab, Principal may be empty for its first. Without, Cache is used.
	Keytab, Principal, Cache string

	key      types.EncryptionKey
	verified bool
}

// Name implements Mechanism.
func (*Kerberos) Name() string { return "GSSAPI" }

// Respond implements Mechanism.
func (k *Kerberos) Respond(ctx context.Context, challenge []byte) ([]byte, error) {
	switch {
	case challenge == nil:
		return k.awaitTicket(ctx)
	case len(challenge) == 0:
		return nil, nil
	}
	const noSecurityLayer = 1
	var offer gssapi.WrapToken
	if err := offer.Unmarshal(challenge, true); err != nil {
		return nil, fmt.Errorf("the answer to the ticket cannot be read; Nimbus's keys must be AES: %w", err)
	}
	if ok, _ := offer.Verify(k.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !ok {
		return nil, fmt.Errorf("the server cannot prove that it is %s", k.Service)
	}
	if len(offer.Payload) != 4 || offer.Payload[0]&noSecurityLayer == 0 {
		return nil, errors.New("this Nimbus wants every message signed or encrypted by Kerberos, which is not supported; use its TLS port")
	}
	k.verified = true
	choice, err := gssapi.NewInitiatorWrapToken([]byte{noSecurityLayer, 0, 0, 0}, k.key)
	if err != nil {
		return nil, err
	}
	return choice.Marshal()
}

// Verify implements Mechanism.
func (k *Kerberos) Verify([]byte) error {
	if !k.verified {
		return fmt.Errorf("the server let us in without proving that it is %s", k.Service)
	}
	return nil
}

// awaitTicket gives up with ctx, which the library does not take.
func (k *Kerberos) awaitTicket(ctx context.Context) ([]byte, error) {
	var token []byte
	var key types.EncryptionKey
	done := make(chan error, 1)
	go func() {
		err := errors.New("the keytab, the ticket cache or the KDC's answer is damaged")
		defer func() {
			_ = recover() // the library reads past the end of data that is cut short
			done <- err
		}()
		token, key, err = k.ticket()
	}()
	select {
	case err := <-done:
		k.key = key
		return token, err
	case <-ctx.Done():
		return nil, fmt.Errorf("the KDC that %s names does not answer", k.Config)
	}
}

func (k *Kerberos) ticket() (token []byte, key types.EncryptionKey, err error) {
	conf, err := config.Load(k.Config)
	if _, partly := errors.AsType[config.UnsupportedDirective](err); err != nil && !partly {
		return nil, key, fmt.Errorf("the Kerberos configuration cannot be read (%w); set KRB5_CONFIG", err)
	}
	login := k.fromCache
	if k.Keytab != "" {
		login = k.fromKeytab
	}
	c, err := login(conf)
	if err != nil {
		return nil, key, err
	}
	defer c.Destroy()
	ticket, key, err := c.GetServiceTicket(k.Service)
	if err != nil {
		return nil, key, k.kdcFailure("a ticket for "+k.Service, err)
	}
	request, err := spnego.NewKRB5TokenAPREQ(c, ticket, key, []int{gssapi.ContextFlagInteg, gssapi.ContextFlagConf}, nil)
	if err != nil {
		return nil, key, err
	}
	token, err = request.Marshal()
	return token, key, err
}

func (k *Kerberos) fromKeytab(conf *config.Config) (*client.Client, error) {
	keys, err := keytab.Load(k.Keytab)
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return nil, fmt.Errorf("the keytab cannot be read: %w", err)
	}
	if err != nil || len(keys.Entries) == 0 { // the library's error would show the keys
		return nil, fmt.Errorf("%s is not a keytab, or holds no key", k.Keytab)
	}
	name, realm, _ := strings.Cut(k.Principal, "@")
	for _, e := range keys.Entries {
		own := strings.Join(e.Principal.Components, "/")
		if own != cmp.Or(name, own) || e.Principal.Realm != cmp.Or(realm, e.Principal.Realm) {
			continue
		}
		c := client.NewWithKeytab(own, e.Principal.Realm, keys, conf, client.DisablePAFXFAST(true))
		if err := c.Login(); err != nil {
			return nil, k.kdcFailure(own+"@"+e.Principal.Realm+" its login by "+k.Keytab, err)
		}
		return c, nil
	}
	return nil, fmt.Errorf("the keytab %s has no key for %s", k.Keytab, k.Principal)
}

func (k *Kerberos) fromCache(conf *config.Config) (*client.Client, error) {
	path := strings.TrimPrefix(k.Cache, "FILE:")
	if kind, _, typed := strings.Cut(path, ":"); typed && len(kind) > 1 && kind == strings.ToUpper(kind) {
		return nil, fmt.Errorf("the ticket cache is of the type %s, and only files can be read; set KRB5CCNAME to FILE:path and run kinit, or give a keytab", kind)
	}
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("there is no ticket cache at %s; run kinit, set KRB5CCNAME, or give a keytab", path)
	}
	cache, err := credentials.LoadCCache(path)
	if err != nil {
		return nil, fmt.Errorf("the ticket cache %s cannot be read; run kinit", path)
	}
	owner := cache.GetClientPrincipalName().PrincipalNameString()
	if name, _, _ := strings.Cut(k.Principal, "@"); name != "" && name != owner {
		return nil, fmt.Errorf("the ticket cache %s is %s's, not %s's; run kinit", path, owner, k.Principal)
	}
	for _, ticket := range cache.GetEntries() {
		if time.Now().Before(ticket.EndTime) {
			return client.NewFromCCache(cache, conf, client.DisablePAFXFAST(true))
		}
	}
	return nil, fmt.Errorf("the tickets in %s have expired; run kinit", path)
}

// kdcFailure goes by the library's text, since its errors keep no cause.
func (k *Kerberos) kdcFailure(what string, err error) error {
	text := err.Error()
	for _, known := range [][2]string{
		{"KDC_ERR_S_PRINCIPAL_UNKNOWN", "it knows no such service; give Nimbus by its host name, or set the service to its whole principal"},
		{"KDC_ERR_C_PRINCIPAL_UNKNOWN", "it knows no such user"},
		{"KDC_ERR_PREAUTH_FAILED", "the key is wrong or out of date"},
		{"Decrypting_Error", "the key is wrong or out of date"},
		{"KRB_AP_ERR_SKEW", "its clock and this machine's are too far apart"},
		{"KRB_AP_ERR_TKT_EXPIRED", "the ticket has expired; run kinit"},
	} {
		if strings.Contains(text, known[0]) {
			return fmt.Errorf("the KDC refused %s: %s", what, known[1])
		}
	}
	if strings.Contains(text, "Networking_Error") {
		return fmt.Errorf("the KDC that %s names cannot be reached: %w", k.Config, err)
	}
	return fmt.Errorf("the KDC refused %s: %w", what, err)
}
