package storm

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/sasl"
	"stormtui/engine/internal/target"
)

// login makes the SASL mechanism for one connection to a host.
type login func(host string) sasl.Mechanism

// loginFor returns nil where no SASL is set.
func loginFor(s target.SASL) (login, error) {
	password, err := s.Password()
	switch {
	case err != nil || s.Mechanism == "":
		return nil, err
	case s.Mechanism == target.Plain:
		return func(string) sasl.Mechanism { return sasl.Plain{User: s.User, Password: cmp.Or(password, "none")} }, nil
	case s.Mechanism == target.Digest:
		return func(string) sasl.Mechanism { return &sasl.Digest{User: s.User, Password: password} }, nil
	}
	return func(host string) sasl.Mechanism {
		service, _, _ := strings.Cut(cmp.Or(s.Service, "storm"), "@")
		if !strings.Contains(service, "/") {
			service += "/_HOST"
		}
		service = strings.Replace(service, "_HOST", strings.ToLower(host), 1)
		return &sasl.Kerberos{Service: service, Config: s.KerberosConfig, Keytab: s.Keytab, Principal: s.User, Cache: s.TicketCache}
	}, nil
}

// on logs in on a new connection. A failure says whose it was: ours, the KDC's or Nimbus's.
func (l login) on(ctx context.Context, conn net.Conn, address string) error {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	host, _, _ := net.SplitHostPort(address)
	m := l(host)
	err := sasl.Negotiate(ctx, conn, m)
	no, refused := errors.AsType[*sasl.Refusal](err)
	switch silent := errors.Is(err, sasl.ErrNotSpoken); {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return errCancelled
	case refused:
		return cluster.Errorf(cluster.Authorization, "Nimbus at %s refused the %s login (%s); %s", address, m.Name(), no.Reason, refusalHint(m, no))
	case silent && ctx.Err() != nil:
		return errors.Join(errFrozen, unavailable("Nimbus at %s is frozen, or takes no SASL: it left the %s login unanswered", address, m.Name()))
	case silent:
		return unavailable("%s takes no SASL, or is not a Nimbus (%v); check its storm.thrift.transport, or remove the sasl setting", address, err)
	}
	return cluster.Errorf(cluster.Authorization, "the %s login to %s failed: %v", m.Name(), address, err)
}

func refusalHint(m sasl.Mechanism, no *sasl.Refusal) string {
	k, isKerberos := m.(*sasl.Kerberos)
	switch {
	case strings.Contains(no.Reason, "Unsupported mechanism"):
		return "choose the one of plain, digest and kerberos that its storm.thrift.transport names"
	case isKerberos:
		return "the KDC gave a ticket for " + k.Service + ", so check that this is Nimbus's principal, and that its keytab and clock are right"
	}
	return "check the user and the password"
}
