//go:build integration

package moto

import (
	"fmt"
	"path"
	"sync"
	"time"
)

// Delays are the waits that a Proxy imposes. The zero value has none.
type Delays struct {
	// Latency is added to each call.
	Latency time.Duration
	// Pending is how long a new instance is shown as pending, and DNSSync how long a change is PENDING.
	Pending, DNSSync time.Duration
}

// waits makes replies say that things are still under way.
type waits struct {
	Delays

	mu sync.Mutex
	// began has the instances and changes by ID.
	began map[string]time.Time
}

// editor returns what is to be done to an action's reply, or nil.
func (w *waits) editor(action string) func(*Node) {
	switch {
	case action == "RunInstances" && w.Pending > 0:
		return func(reply *Node) {
			for _, instance := range reply.All("instancesSet/item") {
				w.begin(instance.Get("instanceId"))
				w.holdInstance(instance)
			}
		}
	case action == "DescribeInstances" && w.Pending > 0:
		return func(reply *Node) {
			for _, instance := range reply.All("reservationSet/item/instancesSet/item") {
				w.holdInstance(instance)
			}
		}
	case action == "ChangeResourceRecordSets" && w.DNSSync > 0:
		return func(reply *Node) {
			// moto gives every change the same ID, and echoes any that it is asked about.
			id := fmt.Sprintf("C%d", time.Now().UnixNano())
			w.begin(id)
			reply.set("ChangeInfo/Id", "/change/"+id)
			w.holdChange(reply)
		}
	case action == "GetChange" && w.DNSSync > 0:
		return w.holdChange
	}
	return nil
}

func (w *waits) holdInstance(instance *Node) {
	if instance.Get("instanceState/name") == "running" && w.younger(instance.Get("instanceId"), w.Pending) {
		instance.set("instanceState/name", "pending")
		instance.set("instanceState/code", "0")
	}
}

func (w *waits) holdChange(reply *Node) {
	if w.younger(path.Base(reply.Get("ChangeInfo/Id")), w.DNSSync) {
		reply.set("ChangeInfo/Status", "PENDING")
	}
}

func (w *waits) begin(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.began[id] = time.Now()
}

func (w *waits) younger(id string, than time.Duration) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	began, known := w.began[id]
	return known && time.Since(began) < than
}
