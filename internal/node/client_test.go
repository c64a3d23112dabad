package node

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

type runnerFunc func(ctx context.Context, command string, stdin io.Reader, stdout io.Writer) error

func (f runnerFunc) Run(ctx context.Context, command string, stdin io.Reader, stdout io.Writer) error {
	return f(ctx, command, stdin, stdout)
}

// replying is a node that sends these pieces and then ends with err.
func replying(err error, pieces ...string) Client {
	return Client{runnerFunc(func(_ context.Context, _ string, _ io.Reader, stdout io.Writer) error {
		for _, piece := range pieces {
			if _, err := io.WriteString(stdout, piece); err != nil {
				return err
			}
		}
		return err
	})}
}

func TestCommandQuotesItsArgument(t *testing.T) {
	var got string
	c := Client{runnerFunc(func(_ context.Context, command string, _ io.Reader, _ io.Writer) error {
		got = command
		return nil
	})}
	if _, err := c.Kubeconfig(t.Context(), "it's"); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(got, "sudo -n bash -c '#!") || !strings.HasSuffix(got, `' microshift-node-control kubeconfig 'it'\''s'`) {
		t.Errorf("ran %s", got)
	}
	if _, err := c.Kubeconfig(t.Context(), "../x"); err == nil {
		t.Error("a path passed for a name")
	}
}

func TestDeliverSendsTheAttemptLast(t *testing.T) {
	var got []string
	c := Client{runnerFunc(func(_ context.Context, _ string, stdin io.Reader, _ io.Writer) error {
		for r := tar.NewReader(stdin); ; {
			header, err := r.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			content, _ := io.ReadAll(r)
			got = append(got, fmt.Sprintf("%s %o %q", header.Name, header.Mode, content))
		}
	})}
	if err := c.Deliver(t.Context(), "a1", []File{{Path: "/z/y", Mode: 0o755, Content: []byte("x ")}}); err != nil {
		t.Fatal(err)
	}
	if want := []string{`z/y 755 "x "`, `etc/microshift-installer/attempt 600 "a1"`}; !slices.Equal(got, want) {
		t.Errorf("sent %q", got)
	}
}

func TestDeliverRefusesBadInput(t *testing.T) {
	for _, attempt := range []string{"", "boot", "A", "a b", strings.Repeat("a", 33)} {
		if replying(nil).Deliver(t.Context(), attempt, nil) == nil {
			t.Errorf("attempt %q passed", attempt)
		}
	}
	for _, path := range []string{"", "/", "/.", "etc/x", "/a/../b", "/a\nb", AttemptPath} {
		if replying(nil).Deliver(t.Context(), "a", []File{{Path: path}}) == nil {
			t.Errorf("path %q passed", path)
		}
	}
}

func TestReplies(t *testing.T) {
	ctx := t.Context()
	if _, err := replying(nil, strings.Repeat("x", maxReply), "x").Log(ctx); !errors.Is(err, errTooLong) {
		t.Errorf("an oversized log gave %v", err)
	}
	if log, _ := replying(nil, "\x1b[31mred\x1b[0m\a\r\n").Log(ctx); log != "red\n" {
		t.Errorf("log is %q", log)
	}
	if _, err := replying(nil, "not a key").PrepareHostKey(ctx); err == nil {
		t.Error("garbage passed for a host key")
	}
	if err := replying(io.ErrClosedPipe).Unregister(ctx); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the runner's error became %v", err)
	}
	if status, err := replying(nil).Status(ctx); status != (Status{}) || err != nil {
		t.Errorf("no status gave %v, %v", status, err)
	}
}

func TestStages(t *testing.T) {
	var preparing []string
	for _, stage := range strings.Fields("system register repos packages storage firewall configure start health") {
		status := Status{Stage: stage, State: Running}
		if strings.HasPrefix(status.Title(), "running stage") {
			t.Errorf("%s has no title", stage)
		}
		if status.PreparingOS() {
			preparing = append(preparing, stage)
		}
	}
	if got := strings.Join(preparing, " "); got != "system register repos storage firewall" {
		t.Errorf("OS preparation is %s", got)
	}
}
