package ec2

import (
	"slices"
	"time"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

const (
	pending      = "pending"
	running      = "running"
	shuttingDown = "shutting-down"
	terminated   = "terminated"
	stopping     = "stopping"
	stopped      = "stopped"
)

type state struct {
	Code int    `xml:"code"`
	Name string `xml:"name"`
}

func stateNamed(name string) state {
	return state{16 * slices.Index([]string{pending, running, shuttingDown, terminated, stopping, stopped}, name), name}
}

type stateChange struct {
	ID       string `xml:"instanceId"`
	Previous state  `xml:"previousState"`
	Current  state  `xml:"currentState"`
}

func (i *instance) incorrectState() error {
	return apierr.New("IncorrectInstanceState", "The %s instance '%s' is not in a valid state for this operation.", i.State.Name, i.ID)
}

// move puts i in the state via, and after d in the state to, unless something else has moved it by then.
func (r *region) move(i *instance, via, to string, d time.Duration, arrive func()) {
	i.State = stateNamed(via)
	r.service.after(d, func() {
		if i.State.Name == via {
			r.remember()
			i.State = stateNamed(to)
			arrive()
		}
	})
}

func (r *region) start(i *instance) {
	i.Reason = nil
	if r.service.settings().UnusableKey {
		r.move(i, pending, terminated, r.service.settings().Pending, func() {
			i.Reason = &stateReason{"Client.InvalidKMSKey.InvalidState", "Client.InvalidKMSKey.InvalidState: The KMS key provided is in an incorrect state"}
			r.dismantle(i)
		})
		return
	}
	r.move(i, pending, running, r.service.settings().Pending, func() {
		if i.launch.AssociatePublicIP && r.addressOf(i.nic) == nil {
			i.nic.automaticIP = r.service.addresses.Next().String()
		}
		i.machine.PowerOn()
	})
}

func (i *instance) shutDown() {
	i.Reason = &stateReason{"Client.UserInitiatedShutdown", "Client.UserInitiatedShutdown: User initiated shutdown"}
	i.machine.PowerOff()
}

func (r *region) startInstances(p *params) (reply, error) {
	return r.changeStates(p, func(i *instance) error {
		switch i.State.Name {
		case pending, running:
			return nil
		case stopped:
			return r.roomFor(i.size, i.Zone)
		}
		return i.incorrectState()
	}, func(i *instance) {
		if i.State.Name == stopped {
			r.start(i)
		}
	})
}

func (r *region) stopInstances(p *params) (reply, error) {
	p.boolean("Force", false)
	return r.changeStates(p, func(i *instance) error {
		if !slices.Contains([]string{running, stopping, stopped}, i.State.Name) {
			return i.incorrectState()
		}
		return nil
	}, func(i *instance) {
		if i.State.Name == running {
			i.shutDown()
			r.move(i, stopping, stopped, r.service.settings().Stopping, func() { i.nic.automaticIP = "" })
		}
	})
}

func (r *region) terminateInstances(p *params) (reply, error) {
	p.boolean("Force", false)
	p.boolean("SkipOsShutdown", false)
	return r.changeStates(p, func(*instance) error { return nil }, func(i *instance) {
		if i.State.Name != shuttingDown && i.State.Name != terminated {
			i.shutDown()
			r.move(i, shuttingDown, terminated, r.service.settings().Terminating, func() { r.dismantle(i) })
		}
	})
}

// dismantle leaves the instance itself, tags and all, for DescribeInstances to go on listing.
func (r *region) dismantle(i *instance) {
	for _, v := range i.volumes {
		if v.Attachments[0].DeleteOnTermination {
			r.volumes.removeID(v.ID)
		}
		v.Status, v.Attachments = "available", nil
	}
	i.nic.instance, i.nic.automaticIP = nil, ""
	if i.nic.deleteOnTermination {
		r.removeInterface(i.nic)
	} else if a := r.addressOf(i.nic); a != nil {
		a.Instance = ""
	}
	i.nic, i.volumes, i.unlisted = nil, nil, true
}

// changeStates checks every instance first, since one bad ID fails the whole call.
func (r *region) changeStates(p *params, check func(*instance) error, change func(*instance)) (reply, error) {
	ids := p.requiredList("InstanceId")
	if err := p.done(); err != nil {
		return nil, err
	}
	var targets []*instance
	for _, id := range ids {
		i, err := r.instances.get(id)
		if err != nil {
			return nil, err
		}
		if err := check(i); err != nil {
			return nil, err
		}
		targets = append(targets, i)
	}
	var changes items[stateChange]
	for _, i := range targets {
		previous := i.State
		change(i)
		changes.Items = append(changes.Items, stateChange{i.ID, previous, i.State})
	}
	return reply{{"instancesSet", changes}}, nil
}
