package ssh_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	gossh "golang.org/x/crypto/ssh"

	"cluster-install.io/microshift-installer/internal/ssh"
	"cluster-install.io/microshift-installer/internal/wait"
)

func TestFailedCommandIsFinalAndKeepsTheConnection(t *testing.T) {
	node := newServer(t, newKey(t))
	client := newClient(t, node.target)
	for said, want := range map[string]string{
		"":                         "exit status 7 on the node",
		"disk full":                "exit status 7 on the node: disk full",
		strings.Repeat("x", 10000): "exit status 7 on the node: " + strings.Repeat("x", 4096),
	} {
		err := client.Run(t.Context(), "fail "+said, nil, nil)
		if exit, ok := errors.AsType[*ssh.ExitError](err); !ok || exit.Status != 7 || err.Error() != want || wait.Heals(err) {
			t.Errorf("got %.80v, want a final %.80q", err, want)
		}
	}
	if wantEcho(t, client); node.logins.Load() != 1 {
		t.Errorf("%d logins", node.logins.Load())
	}
}

func TestBrokenConnectionHealsByReconnecting(t *testing.T) {
	node := newServer(t, newKey(t))
	client := newClient(t, node.target)
	for _, command := range []string{"unplug", "shutdown"} {
		if err := client.Run(t.Context(), command, nil, nil); !wait.Heals(err) {
			t.Errorf("%s: got %v, want an error that can heal", command, err)
		}
		wantEcho(t, client)
	}
	client.Close()
	if wantEcho(t, client); node.logins.Load() != 4 {
		t.Errorf("%d logins, want one more after each of three breaks", node.logins.Load())
	}
}

func TestUnknownHostKeyGetsNoLoginUntilBelieved(t *testing.T) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	otherType, err := gossh.NewSignerFromKey(private)
	must(t, err)
	for name, known := range map[string][]gossh.PublicKey{
		"another key": {newKey(t).PublicKey()}, "another type": {otherType.PublicKey()}, "none": nil,
	} {
		hostKey := newKey(t)
		node := newServer(t, hostKey)
		node.target.HostKeys = known
		client := newClient(t, node.target)
		if err := client.Connect(t.Context()); !errors.Is(err, ssh.ErrHostKey) || node.logins.Load() > 0 {
			t.Errorf("knowing %s: got %v and %d logins", name, err, node.logins.Load())
		}
		client.Believe(hostKey.PublicKey())
		wantEcho(t, client)
	}
}

// RHEL 9 does not sign with SHA-1.
func TestRSAHostKeyWorksWithoutSHA1(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	signer, err := gossh.NewSignerFromKey(private)
	must(t, err)
	hostKey, err := gossh.NewSignerWithAlgorithms(signer.(gossh.AlgorithmSigner), []string{gossh.KeyAlgoRSASHA512})
	must(t, err)
	wantEcho(t, newClient(t, newServer(t, hostKey).target))
}

func TestRefusedLoginNamesTheUserAndCanHeal(t *testing.T) {
	target := newServer(t, newKey(t)).target
	target.Key = newKey(t)
	if err := newClient(t, target).Connect(t.Context()); !errors.Is(err, ssh.ErrLogin) || !wait.Heals(err) || !strings.Contains(err.Error(), "user core") {
		t.Errorf("got %v", err)
	}
}

func TestCancellationEndsACommand(t *testing.T) {
	node := newServer(t, newKey(t))
	client := newClient(t, node.target)
	ctx, cancel := context.WithCancelCause(t.Context())
	interrupt := errors.New("interrupted")
	go func() {
		<-node.hanging
		cancel(interrupt)
	}()
	if err := client.Run(ctx, "hang", nil, nil); !errors.Is(err, interrupt) || wait.Heals(err) {
		t.Errorf("got %v, want the interrupt", err)
	}

	wantEcho(t, client)
	if err := client.Run(ctx, "cat", nil, nil); !errors.Is(err, interrupt) {
		t.Errorf("got %v, want the interrupt", err)
	}
	if wantEcho(t, client); node.logins.Load() != 2 || node.commands.Load() != 3 {
		t.Errorf("%d logins and %d commands: one that was cancelled beforehand touched the connection", node.logins.Load(), node.commands.Load())
	}
}

type dialFunc func(address string) (net.Conn, error)

func (f dialFunc) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	return f(address)
}

// silence takes a connection and never answers. It is in memory, so that simulated time can pass.
func silence(string) (net.Conn, error) {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	return near, nil
}

func TestSilentNodeOrProxyTimesOutAndCanHeal(t *testing.T) {
	for _, allProxy := range []string{"", "http://127.0.0.1:1", "socks5://127.0.0.1:1"} {
		synctest.Test(t, func(t *testing.T) {
			route, err := ssh.NewRoute(dialFunc(silence), allProxy, "")
			must(t, err)
			err = newClient(t, ssh.Target{Dialer: route, Address: "127.0.0.2:22", Key: newKey(t)}).Connect(t.Context())
			if !wait.Heals(err) || fmt.Sprint(err) != "no answer from 127.0.0.2:22 within 10s" {
				t.Errorf("proxy %q: got %v", allProxy, err)
			}
		})
	}
}
