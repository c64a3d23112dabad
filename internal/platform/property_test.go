package platform_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/test/fake"
)

func TestResumeAfterAKillAtEveryPoint(t *testing.T) {
	fake.EachKill(t, func(t *testing.T, in *fake.Install, fuse *fake.Fuse) {
		in.Arm(fuse)
		if err := in.Create(t.Context()); errors.Is(err, fake.ErrKilled) != fuse.Blown() {
			t.Fatalf("killed is %t, and the error is %v", fuse.Blown(), err)
		}
		in.Arm(nil)
		must(t, in.Create(t.Context()))
		wantSettled(t, in)
		if slices.ContainsFunc(in.Cloud.Calls(fake.Delete), func(c fake.Call) bool { return c.Type == fake.Machine }) {
			t.Errorf("the machine had a twin, so its token was not repeated: %v", in.Cloud.Writes())
		}
	})
}

func TestMoveToAnotherZoneSurvivesAKillInAStorm(t *testing.T) {
	fake.EachStorm(t, 60, func(t *testing.T, in *fake.Install, random *rand.Rand) {
		in.Cloud.Weather.Refused = 0
		onCreate(in, fake.Machine, func(int32, func() error) error { return fake.Fault(platform.Refused, "no capacity") })
		wantError(t, in.Create(t.Context()), "no capacity")

		in.Cloud.Intercept, in.Zone = nil, "next"
		in.Arm(fake.BlowAfter(random.IntN(80)))
		_ = in.Create(t.Context())
		in.Arm(nil)
		must(t, in.Create(t.Context()))
		if wantSettled(t, in); itemOf(t, in, fake.Subnet).Zone != "next" {
			t.Error("the subnet has not moved")
		}
	})
}

func TestResumeAfterKillsAndInterruptsInAStorm(t *testing.T) {
	fake.EachStorm(t, 150, func(t *testing.T, in *fake.Install, random *rand.Rand) {
		for range random.IntN(4) {
			in.Arm(fake.BlowAfter(random.IntN(90)))
			ctx, interrupt := context.WithCancel(t.Context())
			timer := time.AfterFunc(time.Duration(random.IntN(8000))*time.Millisecond, interrupt)
			if in.Create(ctx) == nil {
				wantSettled(t, in)
			}
			timer.Stop()
			interrupt()
			time.Sleep(time.Duration(random.IntN(3)) * 20 * time.Second)
			in.Label += "+"
		}
		in.Arm(nil)
		// A refusal ends a run, and the user tries again. Nothing else in a storm may.
		for err := in.Create(t.Context()); err != nil; err = in.Create(t.Context()) {
			if outcome := platform.OutcomeOf(err); outcome != platform.Refused {
				t.Fatal(err)
			}
		}
		wantSettled(t, in)

		time.Sleep(platform.DefaultWindow)
		writes, swaps := len(in.Cloud.Writes()), in.Store.Swaps()
		must(t, in.Create(t.Context()))
		if more := in.Cloud.Writes()[writes:]; len(more) > 0 || in.Store.Swaps() != swaps {
			t.Errorf("a run with nothing to do made the calls %v and %d commits", more, in.Store.Swaps()-swaps)
		}
	})
}
