// Package call records the calls that reach a simulated cloud or node, and lets a test interfere with them.
package call

import (
	"context"
	"slices"
	"sync"
)

// Call is one API request or one control verb of a node.
type Call struct {
	// Seq is the call's index in order of arrival.
	Seq int
	// Service is ec2, route53, sts, compute, dns, oauth2 or node.
	Service string
	// Action is the API action, such as CreateVpc or networks.insert, or the node's verb.
	Action string
	// Write is set for an action that can change something.
	Write bool
	// Instance names the machine that a node verb went to.
	Instance string
	// Applied is set once the call has succeeded, whatever the client was told.
	Applied bool
	// Code is the error code of the reply. A node verb that fails has "exit N".
	Code string
	// Fault is what the hook did to the call.
	Fault Kind
}

// Phase says on which side of a call the hook runs.
type Phase int

// The hook runs before a call takes effect, and again after it but before the reply is sent.
const (
	Before Phase = iota
	After
)

// Hook may block, and may call the simulator. Its context ends when the simulator closes.
// Calls that arrive together run it concurrently.
type Hook func(ctx context.Context, phase Phase, c Call) Fault

// Kind is a way for a call to go wrong.
type Kind string

// Returned Before, every kind but ReplyLost keeps the call from taking effect.
// Returned After, each only replaces the reply.
const (
	Throttled   Kind = "throttled"
	ServerError Kind = "server error"
	Refused     Kind = "refused"
	RequestLost Kind = "request lost"
	ReplyLost   Kind = "reply lost"
)

// Fault is a hook's verdict. The zero value lets the call be.
type Fault struct {
	Kind Kind
	// Code is the error code to answer with. It defaults to the service's own for Kind.
	Code string
	// Message, on AWS, is the text of a Refused answer.
	Message string
}

// Lost reports whether the client gets a closed connection instead of an answer.
func (f Fault) Lost() bool { return f.Kind == RequestLost || f.Kind == ReplyLost }

// Codes holds a service's own spelling of the faults.
type Codes struct{ Throttled, ServerError string }

// Journal is the list of calls.
type Journal struct {
	ctx  context.Context
	hook func() Hook

	mu    sync.Mutex
	calls []Call
}

// NewJournal asks for the hook anew each time, so that a test can change it while calls run.
func NewJournal(ctx context.Context, hook func() Hook) *Journal {
	return &Journal{ctx: ctx, hook: hook}
}

// Calls returns the calls so far, those in flight included.
func (j *Journal) Calls() []Call {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.calls)
}

// Do records c and runs apply, which returns the error code, between the two runs of the hook.
// The caller answers with the fault, if there is one, in place of what apply produced.
func (j *Journal) Do(c Call, codes Codes, apply func() string) Fault {
	j.mu.Lock()
	c.Seq = len(j.calls)
	j.calls = append(j.calls, c)
	j.mu.Unlock()

	fault := j.ask(Before, c)
	if fault.Kind == "" || fault.Kind == ReplyLost {
		c.Code = apply()
		c.Applied = c.Code == ""
		j.update(c)
		if late := j.ask(After, c); fault.Kind == "" {
			fault = late
		}
	}
	switch {
	case fault.Kind == Throttled && fault.Code == "":
		fault.Code = codes.Throttled
	case fault.Kind == ServerError && fault.Code == "":
		fault.Code = codes.ServerError
	}
	if c.Fault = fault.Kind; fault.Code != "" {
		c.Code = fault.Code
	}
	j.update(c)
	return fault
}

func (j *Journal) ask(phase Phase, c Call) Fault {
	if hook := j.hook(); hook != nil {
		return hook(j.ctx, phase, c)
	}
	return Fault{}
}

func (j *Journal) update(c Call) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.calls[c.Seq] = c
}
