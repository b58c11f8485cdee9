package peertest

import (
	"fmt"
	"strings"
)

// PythonPath returns a folder, for PYTHONPATH, with those PyPI packages installed in it.
func PythonPath(requirements ...string) (string, error) {
	python, err := Program("python3")
	if err != nil {
		return "", err
	}
	version, err := command("", python, "-m", "pip", "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%w: python3 has no pip", ErrMissing)
	}
	return Cached(keyed("python", string(version), strings.Join(requirements, " ")), func(dir string) error {
		args := append([]string{"-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--target", dir}, requirements...)
		return run(command(dir, python, args...))
	})
}
