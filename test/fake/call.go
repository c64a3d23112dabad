package fake

import (
	"errors"
	"slices"
	"time"

	"cluster-install.io/microshift-installer/internal/platform"
)

// Verb is the sort of a Call.
type Verb string

// The verbs.
const (
	List    Verb = "list"
	Create  Verb = "create"
	Relabel Verb = "relabel"
	Delete  Verb = "delete"
)

// Call is one request to the cloud. ID is set where it names an item.
type Call struct {
	Verb     Verb
	Type, ID string
}

// Weather is how badly the cloud behaves. The zero value is a cloud without fault.
type Weather struct {
	// Lag bounds the time for which a list misses a new item, and still shows a deleted one.
	Lag time.Duration
	// Lost is the share of calls that get no reply. Half of them take effect.
	Lost float64
	// Throttled is the share of calls that are turned away for now.
	Throttled float64
	// Refused is the share of creates that are turned away for good.
	Refused float64
}

// Storm has every fault, within what the protocol promises to survive.
func Storm() Weather {
	return Weather{Lag: platform.DefaultWindow - time.Second, Lost: 0.25, Throttled: 0.15, Refused: 0.05}
}

// Fault returns a failed call's error.
func Fault(outcome platform.Outcome, text string) error {
	return &platform.Fault{Outcome: outcome, Err: errors.New(text)}
}

// Calls returns the requests so far that had one of these verbs.
func (c *Cloud) Calls(verbs ...Verb) []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.calls), func(call Call) bool { return !slices.Contains(verbs, call.Verb) })
}

// Writes returns the requests so far that could change something.
func (c *Cloud) Writes() []Call { return c.Calls(Create, Relabel, Delete) }

// serve takes a call through latency, the fuse, the test's hook and the weather. apply runs with c.mu held.
func (c *Cloud) serve(call Call, apply func() error) error {
	c.mu.Lock()
	latency := c.upTo(100 * time.Millisecond)
	c.mu.Unlock()
	time.Sleep(latency)
	if err := c.Fuse.pass(); err != nil {
		return err
	}
	c.mu.Lock()
	c.calls = append(c.calls, call)
	c.mu.Unlock()

	weathered := func() error { return c.weather(call, apply) }
	var err error
	if c.Intercept == nil {
		err = weathered()
	} else {
		err = c.Intercept(call, weathered)
	}
	if killed := c.Fuse.pass(); killed != nil {
		return killed
	}
	return err
}

func (c *Cloud) weather(call Call, apply func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.random.Float64() < c.Weather.Throttled:
		return Fault(platform.Deferred, "throttled")
	case call.Verb == Create && c.random.Float64() < c.Weather.Refused:
		return Fault(platform.Refused, "quota reached")
	case c.random.Float64() < c.Weather.Lost:
		if c.random.IntN(2) == 0 {
			_ = apply()
		}
		return Fault(platform.Unanswered, "no reply")
	}
	return apply()
}

func (c *Cloud) upTo(limit time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(limit) + 1))
}
