package peertest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Realm is the realm of a KDC.
const Realm = "STORMTUI.TEST"

// KDC is MIT Kerberos's server on loopback, with its database in a temporary folder.
type KDC struct {
	// Config is a krb5.conf for its clients. It turns every DNS look-up off.
	Config string
	dir    string
	daemon *daemon
}

const kerberosConfig = `[libdefaults]
 default_realm = %[1]s
 dns_lookup_kdc = false
 dns_lookup_realm = false
 dns_canonicalize_hostname = false
 rdns = false
 udp_preference_limit = 1
[realms]
 %[1]s = {
  kdc = %[2]s
  kdc_listen = %[2]s
  kdc_tcp_listen = %[2]s
  database_name = %[3]s/principals
  key_stash_file = %[3]s/stash
 }
[logging]
 default = STDERR
`

// StartKDC starts a KDC with no users.
func StartKDC() (*KDC, error) {
	ports, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "kdc")
	if err != nil {
		return nil, err
	}
	k := &KDC{Config: filepath.Join(dir, "krb5.conf"), dir: dir}
	if err := k.start(ports[0]); err != nil {
		k.Stop()
		return nil, err
	}
	return k, nil
}

func (k *KDC) start(port int) error {
	if err := os.WriteFile(k.Config, fmt.Appendf(nil, kerberosConfig, Realm, Loopback(port), k.dir), 0o644); err != nil {
		return err
	}
	if err := k.run("kdb5_util", "create", "-s", "-P", "master-key"); err != nil {
		return err
	}
	argv, err := k.argv("krb5kdc", "-n")
	if err != nil {
		return err
	}
	k.daemon, err = startDaemon(k.dir, filepath.Join(k.dir, "kdc.log"), argv...)
	if err != nil {
		return err
	}
	return k.daemon.awaitPort(port)
}

// argv also looks in /usr/sbin, which is not on an ordinary user's PATH.
func (k *KDC) argv(name string, args ...string) ([]string, error) {
	program, err := exec.LookPath(filepath.Join("/usr/sbin", name))
	if err != nil {
		program, err = Program(name)
	}
	return slices.Concat([]string{"env", "KRB5_CONFIG=" + k.Config, "KRB5_KDC_PROFILE=" + k.Config, program}, args), err
}

func (k *KDC) run(name string, args ...string) error {
	argv, err := k.argv(name, args...)
	if err != nil {
		return err
	}
	return run(command(k.dir, argv[0], argv[1:]...))
}

// Keytab adds a principal if it is new, gives it a new key and writes that to file.
func (k *KDC) Keytab(principal, file string) error {
	if err := k.run("kadmin.local", "-q", "addprinc -randkey +requires_preauth "+principal); err != nil {
		return err
	}
	return k.run("kadmin.local", "-q", "ktadd -k "+file+" "+principal)
}

// Kinit writes a ticket cache for a principal.
func (k *KDC) Kinit(principal, keytab, cache string) error {
	return k.run("kinit", "-k", "-t", keytab, "-c", "FILE:"+cache, principal)
}

// Stop ends the KDC and removes its database.
func (k *KDC) Stop() {
	if k.daemon != nil {
		k.daemon.stop()
	}
	os.RemoveAll(k.dir)
}
