//go:build unix

package terminal

import (
	"os/exec"
	"syscall"
	"time"
)

// Process is a command running at a Terminal.
type Process struct {
	term   *Terminal
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs a command with this as its controlling terminal, so that CtrlC raises SIGINT.
// Streams that the caller has set stay redirected, except for input. Give it TERM=xterm.
// A command that is still running when the test ends is killed.
func (term *Terminal) Start(cmd *exec.Cmd) *Process {
	term.t.Helper()
	cmd.Stdin = term.TTY
	if cmd.Stdout == nil {
		cmd.Stdout = term.TTY
	}
	if cmd.Stderr == nil {
		cmd.Stderr = term.TTY
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		term.t.Fatalf("starting %s: %v", cmd.Path, err)
	}
	p := &Process{term: term, cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Wait reports the exit code.
		close(p.exited)
	}()
	term.t.Cleanup(func() {
		_ = cmd.Process.Kill() // It has usually ended by now.
		<-p.exited
	})
	return p
}

// Wait returns the exit code, or -1 after a fatal signal, and closes the terminal.
func (p *Process) Wait() int {
	p.term.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.term.t.Fatalf("%s did not exit:\n%s", p.cmd.Path, p.term.Screen())
	}
	p.term.Close()
	return p.cmd.ProcessState.ExitCode()
}
