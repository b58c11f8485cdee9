package target

import (
	"strings"
	"testing"
)

func TestMistakesInSASLSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"url: storm://n, sasl: scram":                                             "plain, digest or kerberos",
		"url: storm://n, sasl: {user: ann}":                                       "needs a mechanism",
		"url: storm://n, sasl: {mechanism: digest, password: hunter2}":            "does not go in this file",
		"url: storm://n, sasl: {mechanism: kerberos, keytap: k}":                  `did you mean "keytab"`,
		"url: storm://n, sasl: {mechanism: kerberos, keytab: k, ticket_cache: c}": "keep one",
		"url: zk://z, sasl: kerberos":                                             "only a storm:// cluster",
	} {
		_, err := parseConfig("config.yaml", []byte("clusters: {prod: {"+settings+"}}"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
