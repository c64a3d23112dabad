package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

const bootAttempt = "boot"

type status struct{ attempt, stage, state string }

func (s status) String() string {
	if s == (status{}) {
		return ""
	}
	return fmt.Sprintf("attempt=%s stage=%s state=%s", s.attempt, s.stage, s.state)
}

func (s status) final() bool { return s.state == "done" || s.state == "failed" }

// program is what the node program keeps on disk, and its current run.
type program struct {
	installed bool
	status    status
	// history lets a watcher print every change, however short the stages are.
	history []status
	// changed is closed and replaced when status changes.
	changed chan struct{}
	// done maps a finished stage to the inputs that it ran with.
	done map[string]string
	ran  []string
	log  string
	// certified are the names that MicroShift last started with.
	certified []string
	healthy   bool
	stop      context.CancelFunc
}

// startProgram ends any earlier run. The status stays that of the old attempt
// until the new run gets going, as it does on a real node.
func (n *Node) startProgram() {
	attempt := cmp.Or(string(n.files[attemptPath]), bootAttempt)
	if !n.installed || n.status.attempt == attempt && n.status.final() {
		return
	}
	if n.stop != nil {
		n.stop()
	}
	ctx, stop := context.WithCancel(n.power)
	n.stop = stop
	go func() {
		for _, s := range stages() {
			if !n.runStage(ctx, attempt, s) {
				return
			}
		}
		n.unless(ctx, func() { n.report(status{attempt, "health", "done"}) })
	}()
}

// runStage reports whether the program goes on.
func (n *Node) runStage(ctx context.Context, attempt string, s stage) bool {
	var waiting, skipped bool
	alive := n.unless(ctx, func() {
		if waiting = attempt == bootAttempt && s.name == "register"; waiting {
			n.report(status{attempt, s.name, "waiting"})
		} else if skipped = n.skips(s); !skipped {
			n.ran = append(n.ran, s.name)
			n.report(status{attempt, s.name, "running"})
		}
	})
	if !alive || waiting {
		return false
	}
	if skipped {
		return true
	}
	n.world.Holds.wait(ctx, s.name)
	n.holds.wait(ctx, s.name)
	sleep(ctx, n.world.Settings().Stage(s.name))

	var err error
	return n.unless(ctx, func() { err = n.finish(attempt, s) }) && err == nil
}

func (n *Node) skips(s stage) bool {
	inputs, done := n.done[s.name]
	if s.name != "register" {
		return done && inputs == n.inputs(s)
	}
	// After a reboot the credentials are gone, but the registration is not.
	skip := n.registered && (inputs == n.inputs(s) || n.credentials() == credentials{})
	if skip {
		n.forgetCredentials()
	}
	return skip
}

func (n *Node) inputs(s stage) string {
	var contents [][]byte
	for _, path := range s.inputs {
		contents = append(contents, n.files[path])
	}
	return fmt.Sprintf("%q", contents)
}

func (n *Node) finish(attempt string, s stage) error {
	inputs := n.inputs(s)
	delete(n.done, s.name)
	var err error
	if output, ok := n.world.Settings().Failures[s.name]; ok {
		err = errors.New(output)
	} else if s.run != nil {
		err = s.run(n)
	}
	if err != nil || s.name == "register" {
		n.forgetCredentials()
	}
	if err != nil {
		n.log = err.Error() + "\n"
		n.report(status{attempt, s.name, "failed"})
		return err
	}
	n.done[s.name] = inputs
	return nil
}

func (n *Node) report(s status) {
	n.status, n.history = s, append(n.history, s)
	n.say("%s: %s", unitName, s)
	close(n.changed)
	n.changed = make(chan struct{})
}
