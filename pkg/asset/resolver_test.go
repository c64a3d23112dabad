package asset_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

func untilCancelled(ctx context.Context, _ *asset.Step) error {
	<-ctx.Done()
	return fmt.Errorf("still pending: %w", ctx.Err())
}

func TestUndeclaredParentSpoilsTheStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		grandparent := newNode("grandparent", nil)
		grandparent.Set("hidden")
		child := newNode("child", func(ctx context.Context, s *asset.Step) error {
			if got := asset.Get(s, grandparent); got != "" || ctx.Err() == nil || s.Save(ctx, 1) == nil {
				t.Errorf("read %q and went on, with context error %v", got, ctx.Err())
			}
			return nil
		}, newNode("parent", nil, grandparent))
		err := graphOf(t, child).Apply(t.Context(), open(t, &fake.Store{}), nil)
		wantError(t, err, `child: reads "grandparent" without declaring it`)
	})
}

func TestPanicIsOneFailureAndStopsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		faulty := newNode("faulty", func(context.Context, *asset.Step) error {
			synctest.Wait()
			panic("out of range")
		})
		events := history{}
		err := graphOf(t, newNode("waiting", untilCancelled), faulty).Apply(t.Context(), open(t, &fake.Store{}), events.observe)
		wantError(t, err, "faulty: internal error: out of range")
		if failure, ok := errors.AsType[*asset.Error](err); !ok || failure.Asset != "faulty" || errors.Is(err, context.Canceled) {
			t.Errorf("the panic is not the only cause in: %v", err)
		}
		want := history{"faulty": {asset.Started, asset.Failed}, "waiting": {asset.Started, asset.Stopped}}
		if diff := cmp.Diff(want, events); diff != "" {
			t.Errorf("events (-want +got):\n%s", diff)
		}
	})
}

func TestInterruptIsReportedAsItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		interrupt := errors.New("interrupted")
		time.AfterFunc(time.Second, func() { cancel(interrupt) })
		err := graphOf(t, newNode("vm", untilCancelled)).Apply(ctx, open(t, &fake.Store{}), nil)
		if !errors.Is(err, interrupt) || err.Error() != "interrupted" {
			t.Errorf("got %v, want the interrupt alone", err)
		}
	})
}

func TestDeadlineSaysWhatWasAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		wantError(t, graphOf(t, newNode("vm", untilCancelled)).Apply(ctx, open(t, &fake.Store{}), nil), "vm: still pending")
	})
}

func TestEventsDropRepeatsAndEndWithTheLastReport(t *testing.T) {
	vm := newNode("vm", func(_ context.Context, s *asset.Step) error {
		s.Report("booting")
		s.Report("booting")
		s.Report("created i-%d", 1)
		s.Warn("slow")
		s.Debug("detail")
		return nil
	})
	var got []string
	must(t, graphOf(t, vm).Apply(t.Context(), open(t, &fake.Store{}), func(e asset.Event) {
		got = append(got, fmt.Sprint(e.Pass, " ", e.Kind, " ", e.Message))
	}))
	want := []string{
		"apply started ", "apply progress booting", "apply progress created i-1",
		"apply warning slow", "apply debug detail", "apply finished created i-1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("events %q, want %q", got, want)
	}
}

func TestPlanOverlapsParentAndChild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Neither gets past the meeting unless both are running.
		var meeting sync.WaitGroup
		meeting.Add(2)
		parent := planner{newNode("parent", nil)}
		parent.generate = func(context.Context, *asset.Step) error {
			meeting.Done()
			meeting.Wait()
			time.Sleep(time.Second)
			parent.Set("found")
			return nil
		}
		child := planner{newNode("child", func(_ context.Context, s *asset.Step) error {
			meeting.Done()
			meeting.Wait()
			if got := asset.Get(s, parent); got != "found" {
				t.Errorf("read %q before the parent's plan was done", got)
			}
			return nil
		}, parent)}
		changes, err := graphOf(t, child).Plan(t.Context(), open(t, &fake.Store{}), nil)
		must(t, err)
		if diff := cmp.Diff([]asset.Change{{Asset: "parent", Action: asset.Create}, {Asset: "child", Action: asset.Create}}, changes); diff != "" {
			t.Errorf("changes (-want +got):\n%s", diff)
		}
	})
}

func TestPlanWritesNothing(t *testing.T) {
	writer := planner{newNode("writer", func(ctx context.Context, s *asset.Step) error {
		_, offered := s.Offer(ctx, asset.File{Name: "file", Content: []byte("text")})
		_, ensured := s.Ensure(ctx, "key", func() ([]byte, error) { return []byte("key"), nil })
		return errors.Join(offered, ensured, s.Save(ctx, 1))
	})}
	unplanned := newNode("unplanned", func(context.Context, *asset.Step) error { return errors.New("was generated") })
	store := &fake.Store{}
	_, err := graphOf(t, writer, unplanned).Plan(t.Context(), open(t, store), nil)
	if fmt.Sprint(err) != "writer: a plan may not write" || store.Swaps() != 0 {
		t.Errorf("error %v, files %v", err, store.Files())
	}
}

func TestPlanNamesEveryProblemButNoConsequence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone := planner{newNode("zone", func(context.Context, *asset.Step) error { return errors.New("no such zone") })}
		records := planner{newNode("records", func(_ context.Context, s *asset.Step) error {
			return fmt.Errorf("zone %q is empty", asset.Get(s, zone))
		}, zone)}
		image := planner{newNode("image", func(ctx context.Context, _ *asset.Step) error {
			time.Sleep(time.Second)
			return errors.Join(ctx.Err(), errors.New("no such image"))
		})}
		changes, err := graphOf(t, records, image).Plan(t.Context(), open(t, &fake.Store{}), nil)
		if want := "zone: no such zone\nimage: no such image"; fmt.Sprint(err) != want || len(changes) > 0 {
			t.Errorf("got %v and %q, want only %q", changes, err, want)
		}
	})
}
