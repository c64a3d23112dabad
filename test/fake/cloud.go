package fake

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"cluster-install.io/microshift-installer/internal/platform"
)

// The types of item. A cluster has one of each, made by an asset of the same name.
const (
	Network = "network"
	// Subnet is refused as taken where its network has one already.
	Subnet  = "subnet"
	Address = "address"
	// Machine is the one type whose create honours a repeated token.
	Machine = "machine"
)

// Spec is what an item is asked to be.
type Spec struct {
	// Uses are the IDs of items that cannot be deleted before this one.
	Uses []string
	// Size cannot change, and Label can.
	Size, Label string
	// Zone changes only by making the item anew.
	Zone string
}

// Fixed implements platform.Fixer.
func (s Spec) Fixed() map[string]string { return map[string]string{"size": s.Size} }

// Item is a resource in the cloud.
type Item struct {
	platform.Object
	Spec
	// ListedFrom is when lists begin to show it.
	ListedFrom time.Time

	deleted     bool
	listedUntil time.Time
}

// Cloud is one account. Its fields may be changed between runs.
type Cloud struct {
	Weather Weather
	Fuse    *Fuse
	// Intercept, if set, stands between each call and its effect.
	Intercept func(call Call, apply func() error) error

	mu     sync.Mutex
	random *rand.Rand
	items  []*Item
	calls  []Call
}

// NewCloud returns an empty account, whose latencies, IDs and weather are drawn from the seed.
func NewCloud(seed uint64) *Cloud { return &Cloud{random: rand.New(rand.NewPCG(seed, 0))} }

// Kinds is the cloud's table. It is not in order of deletion, so that nothing can rely on that.
func (c *Cloud) Kinds() []platform.Kind {
	kind := func(typ string, before ...string) platform.Kind {
		return platform.Kind{Type: typ, Before: before, List: platform.Listing(resource{cloud: c, typ: typ}.Find), Delete: c.delete}
	}
	return []platform.Kind{kind(Network), kind(Machine, Subnet, Address), kind(Address), kind(Subnet, Network)}
}

// Add puts an item in the account without a call.
func (c *Cloud) Add(item Item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items = append(c.items, &item)
}

// Remove takes an item away without a call.
func (c *Cloud) Remove(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items = slices.DeleteFunc(c.items, func(item *Item) bool { return item.ID == id })
}

// Items returns what truly exists with that infra ID, listed or not, oldest first.
func (c *Cloud) Items(infraID string) []Item {
	c.mu.Lock()
	defer c.mu.Unlock()
	var items []Item
	for _, item := range c.items {
		if !item.deleted && item.Mark.InfraID == infraID {
			items = append(items, *item)
		}
	}
	return items
}

func (c *Cloud) live(match func(*Item) bool) *Item {
	for _, item := range c.items {
		if !item.deleted && match(item) {
			return item
		}
	}
	return nil
}

// list has no filter at all, the loosest that a cloud's could be.
func (c *Cloud) list(typ string) (found []Item, err error) {
	err = c.serve(Call{Verb: List, Type: typ}, func() error {
		for _, item := range c.items {
			if now := time.Now(); item.Type == typ && !now.Before(item.ListedFrom) && (!item.deleted || now.Before(item.listedUntil)) {
				found = append(found, *item)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (c *Cloud) create(typ string, mark platform.Mark, spec Spec) (made Item, err error) {
	err = c.serve(Call{Verb: Create, Type: typ}, func() error {
		if first := c.live(func(i *Item) bool { return i.Type == Machine && i.Mark.Token == mark.Token }); first != nil {
			made = *first
			return nil
		}
		for _, id := range spec.Uses {
			if c.live(func(i *Item) bool { return i.ID == id }) == nil {
				return Fault(platform.Missing, "there is no "+id)
			}
		}
		if typ == Subnet && c.live(func(i *Item) bool { return i.Type == Subnet && slices.Equal(i.Uses, spec.Uses) }) != nil {
			return Fault(platform.Taken, "the range is in use")
		}
		// IDs are random, so that the lowest of two twins is not always the first.
		object := platform.Object{Type: typ, ID: fmt.Sprintf("%s-%08x", typ, c.random.Uint32()), Mark: mark}
		item := &Item{Object: object, Spec: spec, ListedFrom: time.Now().Add(c.upTo(c.Weather.Lag))}
		c.items, made = append(c.items, item), *item
		return nil
	})
	if err != nil {
		return Item{}, err
	}
	return made, nil
}

func (c *Cloud) change(verb Verb, o platform.Object, apply func(*Item) error) error {
	return c.serve(Call{Verb: verb, Type: o.Type, ID: o.ID}, func() error {
		item := c.live(func(i *Item) bool { return i.Type == o.Type && i.ID == o.ID })
		if item == nil {
			return Fault(platform.Missing, "there is no "+o.ID)
		}
		return apply(item)
	})
}

func (c *Cloud) delete(_ context.Context, o platform.Object) error {
	return c.change(Delete, o, func(item *Item) error {
		if user := c.live(func(i *Item) bool { return slices.Contains(i.Uses, o.ID) }); user != nil {
			return Fault(platform.Taken, "in use by "+user.String())
		}
		item.deleted, item.listedUntil = true, time.Now().Add(c.upTo(c.Weather.Lag))
		return nil
	})
}
