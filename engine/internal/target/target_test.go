package target

import (
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/internal/peertest"
)

var urls = map[string]string{
	"":                              "local",
	"local":                         "local",
	"zk://h":                        "zk://h:2181/stormtui",
	"ZK://h:2182/":                  "zk://h:2182/stormtui",
	"zk://a:1, b,a:1/class/autumn/": "zk://a:1,b:2181/class/autumn",
	"zk://[::1]":                    "zk://[::1]:2181/stormtui",
	"storm://a,b:7000/":             "storm://a:6627,b:7000",
}

var badURLs = map[string]string{
	"h:2181":                  "is not a cluster",
	"http://h":                "is not a cluster",
	"zk://":                   "lacks a host",
	"zk://a,,b":               "lacks a host",
	"zk://h:0":                "1 to 65535",
	"zk://h:hunter2":          "1 to 65535",
	"zk://::1":                "brackets",
	"zk://a b":                "not a host name",
	"zk://h/a/../b":           "cannot be a root",
	"zk://h/zookeeper/quota":  "server's own",
	"storm://h/root":          "no path",
	"zk://ann:hunter2@h":      "takes no user",
	"zk://h?password=hunter2": "takes no user",
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got error %v, want one with %q and without the password", err, want)
	}
}

func TestParse(t *testing.T) {
	for text, want := range urls {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range badURLs {
		_, err := Parse(text)
		wantError(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{urls, badURLs} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(first.String()); err != nil || !cmp.Equal(first, again) {
			t.Errorf("%q gave %v, which reads back as %v, %v", text, first, again, err)
		}
	})
}

const sampleConfig = `version: 1
theme: light
owner: ann
clusters:
  class:
    url: zk://a,b/autumn
    user: class
    password_file: class.secret
    tls: {ca: ca.pem, server_name: zk.example}
  prod: {url: "storm://n", no_discovery: true, owner: ops}
  short: zk://h
`

func useConfig(t *testing.T, text string) string {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "STORMTUI_") {
			t.Setenv(name, "")
		}
	}
	dir := t.TempDir()
	t.Setenv("STORMTUI_CONFIG_DIR", dir)
	for name, content := range map[string]string{"config.yaml": text, "class.secret": "\ufeffhunter2\r\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestNamedClusterKeepsItsOwnSettings(t *testing.T) {
	dir := useConfig(t, sampleConfig)
	t.Setenv(envUser, "other")
	t.Setenv(envPassword, "other")
	t.Setenv(envCert, "me.pem")
	got, err := Resolve("class")
	if err != nil {
		t.Fatal(err)
	}
	want := Target{"zk", "class", []string{"a:2181", "b:2181"}, "/autumn", Access{
		Owner: "ann", User: "class", PasswordFile: filepath.Join(dir, "class.secret"),
		TLS: TLS{On: true, CA: filepath.Join(dir, "ca.pem"), Cert: "me.pem", ServerName: "zk.example"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if password, err := got.Password(); password != "hunter2" {
		t.Errorf("password %q, %v", password, err)
	}
	if prod, err := Resolve("prod"); !prod.NoDiscovery || prod.Owner != "ops" {
		t.Errorf("prod is %#v, %v", prod, err)
	}
	if config, err := LoadConfig(); config.Theme != "light" || len(config.Clusters) != 3 {
		t.Errorf("config is %#v, %v", config, err)
	}
	_, err = Resolve("klass")
	wantError(t, err, `did you mean "class"`)
}

func TestURLTakesItsSettingsFromTheEnvironment(t *testing.T) {
	useConfig(t, "")
	t.Setenv(envUser, "ann")
	got, _ := Resolve("zk://h")
	_, err := got.Password()
	wantError(t, err, envPassword)
	if config, err := got.TLSConfig(); config != nil || err != nil {
		t.Errorf("TLS is %v, %v with no setting", config, err)
	}

	t.Setenv(envPassword, "hunter2")
	t.Setenv(envTLS, "1")
	got, _ = Resolve("zk://h")
	if password, err := got.Password(); password != "hunter2" {
		t.Errorf("password %q, %v", password, err)
	}
	if config, err := got.TLSConfig(); config == nil {
		t.Errorf("TLS is off: %v", err)
	}
}

func TestTLSFiles(t *testing.T) {
	files, err := peertest.WriteCertificates(t.TempDir())
	peertest.Check(t, err)
	config, err := Access{TLS: TLS{CA: files.CA, Cert: files.Client, ServerName: "zk"}}.TLSConfig()
	if err != nil || config.ServerName != "zk" {
		t.Fatalf("got %v, %v", config, err)
	}
	if _, err := config.Certificates[0].Leaf.Verify(x509.VerifyOptions{Roots: config.RootCAs}); err != nil {
		t.Error(err)
	}
	for want, settings := range map[string]TLS{
		"no certificate in PEM": {CA: filepath.Join(useConfig(t, ""), "class.secret")},
		"but no certificate":    {Key: files.Client},
		"does not match":        {Cert: files.Client, Key: files.Server},
	} {
		_, err := Access{TLS: settings}.TLSConfig()
		wantError(t, err, want)
	}
}

var badConfigs = map[string]string{
	"novel: 1\nversion: 2":                         "version 2",
	"them: dark":                                   `config.yaml:1:1: unknown key "them"; did you mean "theme"`,
	"theme: a\ntheme: b":                           "twice",
	"clusters: [a]":                                "expected keys",
	"clusters: {a: {user: b}}":                     "needs a url",
	"clusters: {local: 'zk://h'}":                  "other than local",
	"clusters: {a: 'zk://u:hunter2@h'}":            "takes no user",
	"clusters: {a: {password: hunter2}}":           "password_env or password_file",
	"clusters: {a: {url: 'zk://h', tls: hunter2}}": "true or false",
	"clusters:\n  a:\n    password: \"hunter2":     "config.yaml",
}

func TestBadConfigIsRefusedWithoutItsValues(t *testing.T) {
	for text, want := range badConfigs {
		useConfig(t, text)
		_, err := Resolve("a")
		wantError(t, err, want)
		if _, err := Resolve("local"); err != nil {
			t.Errorf("local needs no config, but: %v", err)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sampleConfig)
	for text := range badConfigs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		config, _ := parseConfig("config.yaml", []byte(text))
		for _, named := range config.Clusters {
			if _, err := Parse(named.String()); err != nil || !validClusterName(named.Name) {
				t.Errorf("accepted %#v: %v", named, err)
			}
		}
	})
}
