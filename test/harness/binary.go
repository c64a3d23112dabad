// Package harness runs the real installer binary from tests.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

const envBinary = "MICROSHIFT_INSTALLER_TEST_BINARY"

// Main is a package's TestMain. It builds the installer, with the race detector if the tests have it,
// unless MICROSHIFT_INSTALLER_TEST_BINARY names one already built.
func Main(m *testing.M) {
	os.Exit(func() int {
		if Binary() != "" {
			return m.Run()
		}
		dir, err := os.MkdirTemp("", "microshift-installer-test-")
		if err == nil {
			defer os.RemoveAll(dir)
			err = build(filepath.Join(dir, "microshift-installer"))
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "building the installer:", err)
			return 1
		}
		return m.Run()
	}())
}

// Binary is the installer's path.
func Binary() string { return os.Getenv(envBinary) }

func build(path string) error {
	args := []string{"build", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "cluster-install.io/microshift-installer/cmd/microshift-installer")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return os.Setenv(envBinary, path)
}
