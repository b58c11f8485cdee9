// Package kafka reads and writes Apache Kafka, with nothing but the public contract.
package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

const (
	name = "kafka"
	// answerTimeout is how long a broker has to answer before it is called away.
	answerTimeout = 5 * time.Second
)

// The SASL mechanisms.
const (
	saslPlain    = "plain"
	saslScram256 = "scram-sha-256"
	saslScram512 = "scram-sha-512"
)

// withConnection puts a kind's own settings between the brokers and the way to log in to them.
func withConnection(own ...component.Setting) []component.Setting {
	brokers := component.Setting{
		Name: "brokers", Aliases: []string{"broker", "bootstrap.servers", "bootstrap_servers"}, Type: component.TextList, Required: true,
		Help: "one or more brokers to start from, as HOST:PORT", Example: "[localhost:9092]",
	}
	return slices.Concat([]component.Setting{brokers}, own, []component.Setting{
		{Name: "tls", Type: component.Boolean, Help: "encrypts, and checks the broker's certificate; implied by the next three"},
		{Name: "tls_ca", Type: component.Path, Help: "a PEM file of the authorities to trust, in place of the system's", Example: "ca.pem"},
		{Name: "tls_cert", Type: component.Path, Help: "a PEM file with our own certificate", Example: "client.pem"},
		{Name: "tls_key", Type: component.Path, Help: "a PEM file with its key, if that is not in tls_cert", Example: "client.key"},
		{Name: "sasl", Type: component.Choice, Choices: []string{saslPlain, saslScram256, saslScram512}, Help: "how to log in", Example: saslScram512},
		{Name: "user", Aliases: []string{"username"}, Type: component.Text, Help: "the name to log in with", Example: "reader"},
		{Name: "password_env", Type: component.Text, Help: "the environment variable that holds the password", Example: "KAFKA_PASSWORD"},
		{Name: "password_file", Type: component.Path, Help: "the file that holds the password", Example: "/run/secrets/kafka"},
	})
}

// connection is how to reach a cluster. It names where the password is, and never holds it.
type connection struct {
	brokers                   []string
	tls                       bool
	ca, cert, key             string
	sasl, user                string
	passwordEnv, passwordFile string
}

func readConnection(r *component.Reader) connection {
	c := connection{
		brokers: splitCommas(r.Texts("brokers")...),
		ca:      r.Text("tls_ca"), cert: r.Text("tls_cert"), key: r.Text("tls_key"),
		sasl: r.Choice("sasl", nil), user: r.Text("user"),
		passwordEnv: r.Text("password_env"), passwordFile: r.Text("password_file"),
	}
	if r.Has("brokers") && len(c.brokers) == 0 {
		r.Missing("brokers", "it names no broker")
	}
	if i := slices.IndexFunc(c.brokers, func(b string) bool { return !isAddress(b) }); i >= 0 {
		r.Refuse("brokers", nil, "%q is not HOST:PORT", topology.MaskText(c.brokers[i]))
	}
	hasCertificates := c.ca != "" || c.cert != "" || c.key != ""
	c.tls = r.Bool("tls") || hasCertificates
	switch {
	case hasCertificates && r.Has("tls") && !r.Bool("tls"):
		r.Refuse("tls", nil, "it is off, and a certificate is given; remove one of the two")
	case c.key != "" && c.cert == "":
		r.Missing("tls_cert", "the certificate that tls_key belongs to")
	}
	c.checkLogin(r)
	return c
}

func (c connection) checkLogin(r *component.Reader) {
	hasPassword := c.passwordEnv != "" || c.passwordFile != ""
	switch {
	case !r.Has("sasl") && (c.user != "" || hasPassword):
		r.Missing("sasl", "how to log in: plain, scram-sha-256 or scram-sha-512")
	case c.sasl == "":
	case c.user == "":
		r.Missing("user", "the name to log in with")
	case !hasPassword:
		r.Missing("password_env", "the environment variable that holds the password; or set password_file")
	case c.passwordEnv != "" && c.passwordFile != "":
		r.Refuse("password_file", nil, "password_env is set too; remove one of the two")
	}
}

// source is what a spout reads.
type source struct {
	connection
	topics       []string
	group, start string
	finite       bool
}

// splitCommas also takes the lists that Kafka's own properties write as one text.
func splitCommas(texts ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(texts, ","), ",", " "))
}

// isAddress takes a host alone too, which means port 9092.
func isAddress(broker string) bool {
	host, port, err := net.SplitHostPort(broker)
	if err != nil {
		return !strings.ContainsAny(broker, ":/@")
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0 && host != "" && !strings.ContainsAny(host, "/@")
}

func (c connection) String() string { return strings.Join(c.brokers, ", ") }

// warningOnStorm is for the files and variables that are not shipped with a topology.
func (c connection) warningOnStorm(id string) string {
	needs := slices.DeleteFunc([]string{c.ca, c.cert, c.key, c.passwordFile, c.passwordEnv}, func(s string) bool { return s == "" })
	if len(needs) == 0 {
		return ""
	}
	return fmt.Sprintf("%s needs %s on every supervisor, since secrets are not shipped", id, strings.Join(needs, " and "))
}

// options reads the certificates and the password. resolve gives a path its folder.
func (c connection) options(resolve func(string) string) ([]kgo.Opt, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(c.brokers...), kgo.ClientID("stormtui"), kgo.DisableClientMetrics(),
		kgo.DialTimeout(answerTimeout), kgo.MetadataMinAge(250 * time.Millisecond),
	}
	if c.tls {
		config, err := c.tlsConfig(resolve)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if c.sasl != "" {
		password, err := c.password(resolve)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(c.mechanism(password)))
	}
	return slices.Clip(options), nil
}

func (c connection) tlsConfig(resolve func(string) string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.ca != "" {
		text, err := os.ReadFile(resolve(c.ca))
		if err != nil {
			return nil, fmt.Errorf("tls_ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("tls_ca: %s holds no PEM certificate", c.ca)
		}
	}
	if c.cert != "" {
		pair, err := tls.LoadX509KeyPair(resolve(c.cert), resolve(cmp.Or(c.key, c.cert)))
		if err != nil {
			return nil, fmt.Errorf("tls_cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (c connection) password(resolve func(string) string) (string, error) {
	if c.passwordFile == "" {
		password := os.Getenv(c.passwordEnv)
		if password == "" {
			return "", fmt.Errorf("the environment variable %s is not set, and should hold the password", c.passwordEnv)
		}
		return password, nil
	}
	text, err := os.ReadFile(resolve(c.passwordFile))
	if err != nil {
		return "", fmt.Errorf("password_file: %w", err)
	}
	// Editors add a byte order mark and a line ending that nobody typed.
	return strings.TrimRight(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n"), nil
}

func (c connection) mechanism(password string) sasl.Mechanism {
	switch c.sasl {
	case saslScram256:
		return scram.Auth{User: c.user, Pass: password}.AsSha256Mechanism()
	case saslScram512:
		return scram.Auth{User: c.user, Pass: password}.AsSha512Mechanism()
	}
	return plain.Auth{User: c.user, Pass: password}.AsMechanism()
}

// refusal is an error that trying again will not cure.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// notYet is an error that is already in plain words, and may pass.
type notYet struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// explain names the brokers in an error of the client, and marks one that will last as a refusal.
func (c connection) explain(err error) error {
	isOneOf := func(codes ...error) bool {
		return slices.ContainsFunc(codes, func(code error) bool { return errors.Is(err, code) })
	}
	switch {
	case err == nil || isRefusal(err) || errors.As(err, new(notYet)):
		return err
	case isOneOf(kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState):
		return refuse("the broker at %s refused the login of %q by %s: %w", c, c.user, c.sasl, err)
	case isOneOf(kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed):
		return refuse("the broker at %s does not allow it: %w", c, err)
	case isOneOf(kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTopicException):
		return refuse("the broker at %s does not take it: %w", c, err)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return refuse("the broker at %s is not trusted; give its authority as tls_ca: %w", c, err)
	case errors.As(err, new(tls.RecordHeaderError)):
		return refuse("the broker at %s does not speak TLS on that port: %w", c, err)
	case errors.Is(err, io.EOF) && c.sasl != "":
		return fmt.Errorf("the broker at %s hung up; check tls, and the login of %q by %s", c, c.user, c.sasl)
	case errors.As(err, new(*kgo.ErrFirstReadEOF)):
		return fmt.Errorf("the broker at %s hung up at once, as one does that needs tls or sasl", c)
	case errors.As(err, new(*kerr.Error)):
		return fmt.Errorf("the broker at %s is not ready: %w", c, err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the broker at %s is away: no answer in %s", c, answerTimeout)
	}
	return fmt.Errorf("the broker at %s is away: %w", c, err)
}

// ping does not retry, so it gives the cause where a request would time out.
func ping(ctx context.Context, client *kgo.Client) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return client.Ping(ctx)
}

// ask connects for one question.
func (c connection) ask(ctx context.Context, resolve func(string) string, question func(context.Context, *kadm.Client) error) error {
	options, err := c.options(resolve)
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := ping(ctx, client); err != nil {
		return c.explain(err)
	}
	return c.explain(question(ctx, kadm.NewClient(client)))
}

// offerTopics lists a cluster's topics for a form.
func offerTopics(ctx context.Context, r *component.Reader) (topics []string, err error) {
	c := readConnection(r)
	if r.Failed() {
		return nil, errors.New("set the brokers first, and the way to log in to them")
	}
	err = c.ask(ctx, r.Path, func(ctx context.Context, admin *kadm.Client) error {
		details, err := admin.ListTopics(ctx)
		topics = details.Names()
		return err
	})
	return topics, err
}

// trouble reports a lasting error once, and again when it changes or ends.
type trouble struct{ last string }

func (t *trouble) note(ctx component.Context, c connection, err error) {
	switch {
	case err == nil && t.last != "":
		ctx.Log().Info(fmt.Sprintf("the broker at %s is serving again", c))
		t.last = ""
	case err != nil && err.Error() != t.last:
		ctx.ReportError(fmt.Errorf("%w; trying again", err))
		t.last = err.Error()
	}
}
