package lifecycle

import (
	"context"
	"sync/atomic"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

const exitInfrastructure = 4

// blow is something that a run cannot ride out.
type blow string

const (
	kill     blow = "SIGKILL"
	expiry   blow = "the credentials expire"
	diskFull blow = "the disk fills"
)

// mishap is a blow at a point.
type mishap struct {
	blow blow
	at   point
}

func (m mishap) String() string { return string(m.blow) + " " + m.at.String() }

// trap stops the call at a point until the blow has been dealt.
type trap struct {
	mishap
	seen           atomic.Int64
	reached, dealt chan struct{}
}

func (tp *trap) spring(ctx context.Context, phase sim.Phase, c sim.Call) sim.Fault {
	at := tp.at
	matches := c.Service == at.service && c.Action == at.action && phase == at.phase && (phase == sim.Before || c.Applied)
	if !matches || tp.seen.Add(1) != int64(at.nth) {
		return sim.Fault{}
	}
	close(tp.reached)
	select {
	case <-tp.dealt:
	case <-ctx.Done():
	}
	if tp.blow == kill {
		// Or else a call that was stopped before its effect would have it after all.
		return sim.Fault{Kind: sim.RequestLost}
	}
	return sim.Fault{}
}

// suffer runs a command into a mishap, and checks how it ends. It reports whether the run came to
// the point; one that did not must have succeeded. The next run finds the cause put right.
func (tr *trial) suffer(command string, m mishap) bool {
	tr.t.Helper()
	tp := &trap{mishap: m, reached: make(chan struct{}), dealt: make(chan struct{})}
	var reached <-chan struct{} = tp.reached
	var hold *sim.Hold
	if m.at.stage != "" {
		hold, reached = tr.inStage(m.at.stage)
	}
	tr.locked(func() { tr.trap = tp })

	process, struck := tr.cluster.Start(tr.cluster.Args(command)...), false
	select {
	case <-reached:
		struck = true
		tr.deal(m.blow, process)
	case <-process.Done():
	}
	if hold != nil && struck && m.blow == kill {
		tr.locked(func() { tr.abandoned = append(tr.abandoned, hold) })
	} else if hold != nil {
		hold.Release()
	}
	close(tp.dealt)
	result := tr.collect(process)
	tr.locked(func() { tr.trap, tr.expired = nil, false })

	switch {
	case !struck:
		result.OK()
	case m.blow == kill:
		result.Exits(-1)
	case m.blow == expiry:
		result.Exits(exitInfrastructure, tr.cloud.ExpiredAdvice())
	case m.blow == diskFull:
		tr.wantFullDiskHandled(command, result)
	}
	return struck
}

// mustSuffer is suffer for a run that cannot finish without coming to the point.
func (tr *trial) mustSuffer(command string, m mishap) {
	tr.t.Helper()
	if !tr.suffer(command, m) {
		tr.t.Fatalf("%s never came to %s", command, m.at)
	}
}

func (tr *trial) deal(b blow, process *harness.Process) {
	tr.t.Helper()
	switch b {
	case kill:
		process.Kill()
	case expiry:
		tr.locked(func() { tr.expired = true })
	case diskFull:
		if err := fillDisk(process.PID()); err != nil {
			tr.t.Fatal(err)
		}
	}
}
