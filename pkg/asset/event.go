package asset

import (
	"sync"
	"time"
)

// Event is one thing that happened during a run.
type Event struct {
	Time  time.Time
	Pass  Pass
	Kind  EventKind
	Asset string
	// Message is the progress, warning or error. For Finished it is the asset's last progress.
	Message string
	// Elapsed is the time since the asset started.
	Elapsed time.Duration
}

// Pass is the part of a run that an event belongs to.
type Pass string

// The passes.
const (
	Planning   Pass = "plan"
	Applying   Pass = "apply"
	Destroying Pass = "destroy"
)

// EventKind is the sort of an Event. Each Started is followed by one Finished, Failed or Stopped.
type EventKind string

// The kinds of event.
const (
	Started  EventKind = "started"
	Progress EventKind = "progress"
	Warning  EventKind = "warning"
	Debug    EventKind = "debug"
	Finished EventKind = "finished"
	Failed   EventKind = "failed"
	// Stopped is an asset cut short by an interrupt or by another's failure.
	Stopped EventKind = "stopped"
)

// Observer receives events. A nil Observer drops them.
type Observer func(Event)

// Emit stamps the event and delivers it.
func (o Observer) Emit(e Event) {
	if o != nil {
		e.Time = time.Now()
		o(e)
	}
}

// Serial returns an Observer that calls o for one event at a time.
func (o Observer) Serial() Observer {
	if o == nil {
		return nil
	}
	var mu sync.Mutex
	return func(e Event) {
		mu.Lock()
		defer mu.Unlock()
		o(e)
	}
}
