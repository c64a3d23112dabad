//go:build integration

// Package moto runs moto, an emulator of AWS that others wrote, in a network namespace with no way out.
// It speaks to it without the SDK, which is slow to link and would drop the fields that it does not know.
package moto

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
)

const envIsolated = "MICROSHIFT_INSTALLER_TEST_ISOLATED"

// Main is harness.Main in a new network namespace that has only loopback.
// moto hands out addresses that belong to strangers, and no mistake may reach one.
func Main(m *testing.M) {
	step := enter
	if os.Getenv(envIsolated) != "" {
		step = raiseLoopback
	}
	if err := step(); err != nil {
		fmt.Fprintln(os.Stderr, "isolating the tests:", err)
		os.Exit(1)
	}
	harness.Main(m)
}

// enter replaces this process, so it returns only on failure.
func enter() error {
	unshare, err := find("unshare", "Debian's util-linux")
	if err != nil {
		return err
	}
	args := []string{"--net"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	if err := run(unshare, append(args, "true")...); err != nil {
		return fmt.Errorf("%w\nrun as root, or allow unprivileged user namespaces", err)
	}
	if harness.Binary() == "" {
		// The build happens inside, where no module can be fetched.
		if err := run("go", "list", "-deps", "cluster-install.io/microshift-installer/cmd/microshift-installer"); err != nil {
			return err
		}
	}
	return syscall.Exec(unshare, slices.Concat([]string{unshare}, args, []string{"--"}, os.Args), append(os.Environ(), envIsolated+"=1"))
}

func raiseLoopback() error {
	if err := checkIsolated(); err != nil {
		return err
	}
	ip, err := find("ip", "Debian's iproute2")
	if err != nil {
		return err
	}
	return run(ip, "link", "set", "lo", "up")
}

// checkIsolated asks the kernel, since the environment can be wrong.
func checkIsolated() error {
	links, err := net.Interfaces()
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("%s leads out of this network namespace; TestMain must call moto.Main, with %s unset", link.Name, envIsolated)
		}
	}
	return err
}

// Tool returns a program's path, or fails the test and says what to install.
func Tool(t testing.TB, program, install string) string {
	t.Helper()
	path, err := find(program, install)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func find(program, install string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%w; install %s", err, install)
	}
	return path, nil
}

func run(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
