package destroy_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/destroy"
	"cluster-install.io/microshift-installer/test/fake"
)

func typesOf[F platform.Found](found []F) string {
	var types []string
	for _, f := range found {
		types = append(types, f.Ref().Type)
	}
	slices.Sort(types)
	return strings.Join(types, " ")
}

func on(in *fake.Install, verb fake.Verb, typ string, answer func(apply func() error) error) {
	in.Cloud.Intercept = func(call fake.Call, apply func() error) error {
		if call.Verb == verb && call.Type == typ {
			return answer(apply)
		}
		return apply()
	}
}

// block puts something foreign in the cluster's subnet.
func block(in *fake.Install) {
	items := in.Items()
	subnet := items[slices.IndexFunc(items, func(item fake.Item) bool { return item.Type == fake.Subnet })]
	in.Cloud.Add(fake.Item{Object: platform.Object{Type: fake.Machine, ID: "theirs"}, Spec: fake.Spec{Uses: []string{subnet.ID}}})
}

func TestDeletesInOrderAndInParallel(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		// The address cannot go until the network has, which only works if neither waits for the other's turn.
		networkGone := make(chan struct{})
		closeOnce := sync.OnceFunc(func() { close(networkGone) })
		in.Cloud.Intercept = func(call fake.Call, apply func() error) error {
			if call.Verb == fake.Delete && call.Type == fake.Address {
				<-networkGone
			}
			if call.Verb == fake.Delete && call.Type == fake.Machine {
				// Whatever failed to wait for the machine would now overtake it.
				time.Sleep(time.Second)
			}
			err := apply()
			if err != nil {
				t.Errorf("%v came out of order: %v", call, err)
			} else if call.Verb == fake.Delete && call.Type == fake.Network {
				closeOnce()
			}
			return err
		}
		gone, err := in.Destroy(t.Context())
		if got := typesOf(gone); err != nil || got != "address machine network subnet" || len(in.Items()) > 0 {
			t.Errorf("reported %q, %v and left %v", got, err, in.Items())
		}
	})
}

func TestWhatIsStillListedIsNotDeletedTwice(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		in.Cloud.Weather.Lag = 20 * time.Second
		if destroyAll(t, in); len(in.Cloud.Calls(fake.Delete)) != 4 {
			t.Errorf("calls: %v", in.Cloud.Calls(fake.Delete))
		}
	})
}

func TestFailureSparesOnlyWhatMustWaitForIt(t *testing.T) {
	fail := func(verb fake.Verb, outcome platform.Outcome) func(*fake.Install) {
		return func(in *fake.Install) {
			on(in, verb, fake.Subnet, func(func() error) error { return fake.Fault(outcome, "the cause") })
		}
	}
	for name, c := range map[string]struct {
		arrange func(*fake.Install)
		cause   string
	}{
		"foreign blocker":  {block, "in use by machine theirs"},
		"refused delete":   {fail(fake.Delete, platform.Refused), "the cause"},
		"refused search":   {fail(fake.List, platform.Refused), "the cause"},
		"endless throttle": {fail(fake.Delete, platform.Deferred), "the cause"},
	} {
		t.Run(name, func(t *testing.T) {
			fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
				create(t, in)
				c.arrange(in)
				gone, err := in.Destroy(t.Context())
				if strings.Count(fmt.Sprint(err), c.cause) != 1 || strings.Contains(err.Error(), fake.Network) {
					t.Errorf("got %v, want %q once, and no consequence of it", err, c.cause)
				}
				if typesOf(gone) != "address machine" || typesOf(in.Items()) != "network subnet" {
					t.Errorf("reported %v and left %v", gone, in.Items())
				}
				if slices.ContainsFunc(in.Cloud.Writes(), func(call fake.Call) bool { return call.ID == "theirs" }) {
					t.Error("touched the blocker")
				}
				in.Cloud.Intercept = nil
				in.Cloud.Remove("theirs")
				destroyAll(t, in)
			})
		})
	}
}

func TestBlockerThatLeavesWithinTheWindowIsWaitedFor(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		block(in)
		time.AfterFunc(platform.DefaultWindow/2, func() { in.Cloud.Remove("theirs") })
		destroyAll(t, in)
	})
}

func TestAcceptedDeleteIsNoProof(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		on(in, fake.Delete, fake.Address, func(func() error) error { return nil })
		if _, err := in.Destroy(t.Context()); !strings.Contains(fmt.Sprint(err), "is still listed") {
			t.Errorf("got %v, and %v remains", err, in.Items())
		}
	})
}

func TestFullDiskDoesNotKeepTheBillRunning(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		in.Store.Fuse = fake.BlowAfter(0)
		if _, err := in.Destroy(t.Context()); err != nil || len(in.Items()) > 0 {
			t.Errorf("left %v, with error %v", in.Items(), err)
		}
	})
}

func TestInterruptEndsEveryEventThatStarted(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		block(in)
		events := map[string][]asset.EventKind{}
		in.Observer = func(e asset.Event) {
			typ, _, _ := strings.Cut(e.Asset, " ")
			events[typ] = append(events[typ], e.Kind)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(platform.DefaultWindow/2, interrupt)
		if _, err := in.Destroy(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the interrupt", err)
		}
		done := []asset.EventKind{asset.Started, asset.Finished}
		want := map[string][]asset.EventKind{fake.Machine: done, fake.Address: done, fake.Subnet: {asset.Started, asset.Stopped}}
		if diff := cmp.Diff(want, events); diff != "" {
			t.Errorf("events (-want +got):\n%s", diff)
		}
	})
}

func TestRefusesASelectorThatWouldTakeEveryCluster(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		create(t, in)
		before := len(in.Items())
		_, err := destroy.Run(t.Context(), destroy.Options{Kinds: in.Cloud.Kinds()})
		if err == nil || len(in.Items()) != before {
			t.Errorf("%d of %d items are left, with the error %v", len(in.Items()), before, err)
		}
	})
}

func TestDeletesWhatAFailedSearchDidFind(t *testing.T) {
	var deleted []string
	outage := errors.New("one zone is down")
	mark := platform.Mark{Cluster: platform.Cluster{InfraID: "demo-abcde"}}
	kind := func(typ string, failure error, before ...string) platform.Kind {
		return platform.Kind{
			Type: typ, Before: before,
			List: func(context.Context, platform.Selector) ([]platform.Object, error) {
				return []platform.Object{{Type: typ, ID: "ours", Mark: mark}, {Type: typ, ID: "theirs"}}, failure
			},
			Delete: func(_ context.Context, o platform.Object) error {
				deleted = append(deleted, o.String())
				return nil
			},
		}
	}
	_, err := destroy.Run(t.Context(), destroy.Options{
		Kinds: []platform.Kind{kind("vm", outage, "network"), kind("network", nil)}, Selector: platform.Selector{Mark: mark},
	})
	if !errors.Is(err, outage) || !slices.Equal(deleted, []string{"vm ours"}) {
		t.Errorf("deleted %v, and ended with %v", deleted, err)
	}
}
