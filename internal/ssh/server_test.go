package ssh_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	gossh "golang.org/x/crypto/ssh"

	"cluster-install.io/microshift-installer/internal/ssh"
)

// listen serves each connection to a loopback port until the test ends.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			context.AfterFunc(t.Context(), func() { conn.Close() })
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func newKey(t *testing.T) gossh.Signer {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := gossh.NewSignerFromKey(private)
	must(t, err)
	return signer
}

// server is an sshd with a few made-up commands. Its target logs in.
type server struct {
	target           ssh.Target
	logins, commands atomic.Int32
	// hanging gets a value when the command "hang" has begun.
	hanging chan struct{}
}

func newServer(t *testing.T, hostKey gossh.Signer) *server {
	t.Helper()
	s, login := &server{hanging: make(chan struct{}, 1)}, newKey(t)
	config := &gossh.ServerConfig{PublicKeyCallback: func(meta gossh.ConnMetadata, key gossh.PublicKey) (*gossh.Permissions, error) {
		if meta.User() != "core" || gossh.FingerprintSHA256(key) != gossh.FingerprintSHA256(login.PublicKey()) {
			return nil, errors.New("unknown")
		}
		s.logins.Add(1)
		return nil, nil
	}}
	config.AddHostKey(hostKey)
	address := listen(t, func(conn net.Conn) {
		_, channels, requests, err := gossh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go gossh.DiscardRequests(requests)
		for offer := range channels {
			if channel, requests, err := offer.Accept(); err == nil {
				go s.session(conn, channel, requests)
			}
		}
	})
	s.target = ssh.Target{Dialer: &net.Dialer{}, Address: address, User: "core", Key: login, HostKeys: []gossh.PublicKey{hostKey.PublicKey()}}
	return s
}

func (s *server) session(conn net.Conn, channel gossh.Channel, requests <-chan *gossh.Request) {
	defer channel.Close()
	request, ok := <-requests
	var exec struct{ Command string }
	if !ok || gossh.Unmarshal(request.Payload, &exec) != nil {
		return
	}
	s.commands.Add(1)
	_ = request.Reply(true, nil)
	var exit struct{ Status uint32 }
	switch verb, text, _ := strings.Cut(exec.Command, " "); verb {
	case "cat":
		_, _ = io.Copy(channel, channel)
	case "fail":
		fmt.Fprintln(channel.Stderr(), text)
		exit.Status = 7
	case "unplug":
		conn.Close()
	case "shutdown":
		_, _ = channel.SendRequest("exit-signal", false, gossh.Marshal(struct {
			Signal            string
			Core              bool
			Message, Language string
		}{Signal: "TERM"}))
		return
	case "hang":
		s.hanging <- struct{}{}
		gossh.DiscardRequests(requests)
	}
	_, _ = channel.SendRequest("exit-status", false, gossh.Marshal(exit))
}

func newClient(t *testing.T, target ssh.Target) *ssh.Client {
	client := ssh.New(target)
	t.Cleanup(client.Close)
	return client
}

func wantEcho(t *testing.T, client *ssh.Client) {
	t.Helper()
	var out strings.Builder
	if err := client.Run(t.Context(), "cat", strings.NewReader("hello"), &out); err != nil || out.String() != "hello" {
		t.Fatalf("got %q, %v, want the input back", out.String(), err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
