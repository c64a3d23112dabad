package compute

import (
	"encoding/json"
	"path"
	"slices"
	"time"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

// member is a resource that is a part of a network's configuration.
type member interface{ networkLink() string }

func networkOf(o object) string {
	if m, ok := o.(member); ok {
		return m.networkLink()
	}
	return ""
}

// idle refuses a change to a member of a network that is busy with another.
func (c *request) idle(o object) error {
	network := networkOf(o)
	busy := slices.ContainsFunc(c.running, func(op *operation) bool { return op.work.network == network })
	if network != "" && busy && c.settings().Variants.BusyNetwork {
		return notReady(pathOf(network))
	}
	return nil
}

// decodeNew reads the body of an insert whose name is free.
func (c *request) decodeNew(o resource) error {
	if err := rest.Decode(c.Body, o); err != nil {
		return err
	}
	const maxDescription = 2048
	if d := o.head().Description; len(d) > maxDescription {
		return invalid("resource.description", d, "Must be at most 2048 characters long.")
	}
	if c.objects[c.target] != nil || time.Since(c.deleted[c.target]) < c.settings().Variants.NameHeld {
		return alreadyExists(c.target)
	}
	return nil
}

// insert starts to make a resource that has been checked.
func (c *request) insert(o resource, noun string, takes time.Duration) (work, error) {
	if err := c.idle(o); err != nil {
		return work{}, err
	}
	if err := c.withinQuotas(o.consumes()); err != nil {
		return work{}, err
	}
	c.add(o, noun, c.target)
	o.head().phase = inserting
	return work{takes, func() *rest.Error {
		o.head().phase = ready
		return nil
	}, networkOf(o)}, nil
}

// changeable returns the target, if nothing is making or deleting it.
func changeable[T object](c *request) (T, error) {
	o, ok := c.objects[c.target].(T)
	switch {
	case !ok || c.hides(o):
		return o, notFound(c.target)
	case o.head().phase != ready:
		return o, notReady(c.target)
	}
	return o, c.idle(o)
}

// update makes a change when its operation is due, if the resource is still there.
func (c *request) update(o object, takes time.Duration, change func() *rest.Error) work {
	return work{takes, func() *rest.Error {
		if c.objects[c.target] != o || o.head().phase == deleting {
			return notFound(c.target).OrInOperation("RESOURCE_NOT_FOUND")
		}
		return change()
	}, networkOf(o)}
}

func (c *request) delete() (work, error) {
	if o := c.objects[c.target]; o != nil && o.head().phase == deleting && c.settings().Variants.RepeatedDeleteAccepted {
		return c.update(o, max(c.settings().Durations.Delete, c.settings().Durations.Stop), nil), nil
	}
	o, err := changeable[resource](c)
	if err != nil {
		return work{}, err
	}
	if i, ok := o.(*instance); ok {
		return c.deleteInstance(i)
	}
	if users := c.usersOf(o.head().SelfLink); len(users) > 0 {
		return work{}, inUse(o, users[0])
	}
	o.head().phase = deleting
	return work{c.settings().Durations.Delete, func() *rest.Error {
		c.remove(o)
		return nil
	}, networkOf(o)}, nil
}

// patched decodes into next what the request makes of a resource. Neither name nor network can change.
func (c *request) patched(old, next resource) error {
	if err := rest.Decode(merge(encode(old), c.Body), next); err != nil {
		return err
	}
	if name := next.head().Name; name != old.head().Name {
		return invalid("resource.name", name, "The name cannot be changed.")
	}
	if network := networkOf(next); path.Base(network) != path.Base(networkOf(old)) {
		return invalid("resource.network", network, "The network cannot be changed.")
	}
	description := next.head().Description
	*next.head() = *old.head()
	next.head().Description = description
	return nil
}

// merge applies a JSON merge patch (RFC 7386), which replaces a list as a whole.
func merge(old, patch json.RawMessage) json.RawMessage {
	var fields, changes map[string]json.RawMessage
	if json.Unmarshal(patch, &changes) != nil || json.Unmarshal(old, &fields) != nil || fields == nil {
		return patch
	}
	for name, change := range changes {
		if string(change) == "null" {
			delete(fields, name)
		} else {
			fields[name] = merge(fields[name], change)
		}
	}
	return encode(fields)
}
