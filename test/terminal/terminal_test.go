//go:build unix

package terminal_test

import (
	"os/exec"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/terminal"
)

func TestScreenForgetsWhatOutputKeeps(t *testing.T) {
	term := terminal.New(t)
	process := term.Start(exec.Command("sh", "-c", `printf 'Name? '; read name; printf 'erased\r\033[K✓ %s' "$name"; exit 3`))
	term.Answer("Name?", "edge")
	if code := process.Wait(); code != 3 {
		t.Errorf("exit code %d, want 3", code)
	}
	if got, want := term.Screen(), "Name? edge\n✓ edge"; got != want {
		t.Errorf("screen %q, want %q", got, want)
	}
	if !strings.Contains(term.Output(), "erased") {
		t.Errorf("output %q lacks the erased text", term.Output())
	}
}

func TestCtrlCRaisesSIGINT(t *testing.T) {
	term := terminal.New(t)
	process := term.Start(exec.Command("sh", "-c", `trap 'exit 8' INT; echo ready; while :; do sleep 0.05; done`))
	term.Expect("ready")
	term.Type(terminal.CtrlC)
	if code := process.Wait(); code != 8 {
		t.Errorf("exit code %d, want 8", code)
	}
}
