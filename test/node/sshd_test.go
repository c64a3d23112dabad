//go:build integration

package node

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"syscall"
	"testing"

	gossh "golang.org/x/crypto/ssh"

	"cluster-install.io/microshift-installer/internal/node"
	"cluster-install.io/microshift-installer/internal/ssh"
	"cluster-install.io/microshift-installer/pkg/asset/userdata"
)

func TestOverRealSSH(t *testing.T) {
	h := newHost(t, "4.20", "x86_64")
	installer, _ := h.newKey()
	oneTime, oneTimePEM := h.newKey()
	keys := userdata.Keys{
		Installer:   string(gossh.MarshalAuthorizedKey(installer.PublicKey())),
		HostPrivate: oneTimePEM,
		HostPublic:  string(gossh.MarshalAuthorizedKey(oneTime.PublicKey())),
	}
	h.cloudInit(userdata.RenderForTest(h.cfg, h.machines, keys))
	listening := h.startSSHD(keys.Installer)
	me, err := user.Current()
	h.must(err)
	trusting := func(key gossh.PublicKey) *ssh.Client {
		c := ssh.New(ssh.Target{Dialer: &net.Dialer{}, Address: listening, User: me.Username, Key: installer, HostKeys: []gossh.PublicKey{key}})
		t.Cleanup(c.Close)
		return c
	}
	ctx := t.Context()

	first := trusting(oneTime.PublicKey())
	h.await("sshd", func() bool { return first.Connect(ctx) == nil })
	h.client = node.Client{Runner: first}
	permanent, err := h.client.PrepareHostKey(ctx)
	h.must(err)
	if err := trusting(permanent).Connect(ctx); !errors.Is(err, ssh.ErrHostKey) {
		t.Fatalf("with the new key before the commit: %v", err)
	}
	h.must(h.client.CommitHostKey(ctx))
	h.must(h.client.CommitHostKey(ctx))
	h.equal("reloads", fmt.Sprint(strings.Count(h.writes(), "reload sshd")), "2")

	h.await("the one-time key to go", func() bool { return errors.Is(trusting(oneTime.PublicKey()).Connect(ctx), ssh.ErrHostKey) })
	second := trusting(permanent)
	h.await("the permanent key", func() bool { return second.Connect(ctx) == nil })
	h.client = node.Client{Runner: second}
	again, err := h.client.PrepareHostKey(ctx)
	h.must(err)
	h.equal("the key prepared again", gossh.FingerprintSHA256(again), gossh.FingerprintSHA256(permanent))

	attempt := h.deliver()
	second.Close()
	h.expect(attempt, "done")
	h.requireInstalled()
}

func (h *host) newKey() (gossh.Signer, []byte) {
	_, key, err := ed25519.GenerateKey(nil)
	h.must(err)
	signer, err := gossh.NewSignerFromKey(key)
	h.must(err)
	block, err := gossh.MarshalPrivateKey(key, "")
	h.must(err)
	return signer, pem.EncodeToMemory(block)
}

// reserveAddress binds a loopback port without listening. sshd can then bind it too, at its start
// and at each reload, while the kernel gives it to nobody else.
func (h *host) reserveAddress() string {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	h.must(err)
	syscall.CloseOnExec(fd)
	h.t.Cleanup(func() { _ = syscall.Close(fd) })
	h.must(syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	h.must(syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(fd)
	h.must(err)
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port)
}

// startSSHD serves the scratch root on loopback, and returns the address.
func (h *host) startSSHD(authorized string) string {
	listening := h.reserveAddress()
	h.write("world/authorized_keys", authorized)
	// The forced command keeps the login shell's start-up files from putting real tools in PATH.
	h.write("world/sshd_config", fmt.Sprintf(`ListenAddress %s
HostKey %[2]s/etc/ssh/ssh_host_ed25519_key
AuthorizedKeysFile %[2]s/world/authorized_keys
PidFile none
AuthenticationMethods publickey
StrictModes no
ForceCommand /usr/bin/env -i PATH=%[2]s/tools MICROSHIFT_NODE_ROOT=%[2]s bash --norc -c "$SSH_ORIGINAL_COMMAND"
`, listening, h.root))
	if os.Geteuid() == 0 {
		// Run as root, sshd insists on this empty directory, which a container may lack.
		h.must(os.MkdirAll("/run/sshd", 0o755))
	}
	cmd := exec.CommandContext(h.t.Context(), "/usr/sbin/sshd", "-D", "-f", h.path("world/sshd_config"), "-E", h.path("var/log/unit"))
	h.must(cmd.Start())
	// sshd's own file is gone or empty for a moment during each reload.
	h.write("world/sshd.pid", fmt.Sprint(cmd.Process.Pid))
	h.t.Cleanup(func() { _ = cmd.Wait() })
	return listening
}
