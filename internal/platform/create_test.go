package platform_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/test/fake"
)

func TestIntentIsStoredBeforeItsCall(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		var token string
		onCreate(in, fake.Network, func(_ int32, apply func() error) error {
			for _, intent := range stateOf(t, in).IntentsOf(fake.Network) {
				token = intent.Token
			}
			return apply()
		})
		must(t, in.Create(t.Context()))
		want := platform.Mark{Cluster: in.Cluster, Asset: fake.Network, Token: token}
		if got := itemOf(t, in, fake.Network).Mark; got != want || token == "" {
			t.Errorf("mark %+v, want %+v", got, want)
		}
	})
}

func TestLostReplyIsSearchedForBeforeAnotherCall(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		onCreate(in, fake.Network, func(_ int32, apply func() error) error {
			return errors.Join(apply(), fake.Fault(platform.Unanswered, "no reply"))
		})
		must(t, in.Create(t.Context()))
		if wantSettled(t, in); creates(in, fake.Network) != 1 {
			t.Errorf("calls: %v", in.Cloud.Writes())
		}
	})
}

func TestFailureThatCannotHealIsNotRepeated(t *testing.T) {
	for outcome, stillOpen := range map[platform.Outcome]int{platform.Refused: 0, platform.Taken: 0, platform.Unknown: 1} {
		fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
			onCreate(in, fake.Subnet, func(int32, func() error) error { return fake.Fault(outcome, "no") })
			wantError(t, in.Create(t.Context()), "subnet: no")
			if open := stateOf(t, in).Intents; creates(in, fake.Subnet) != 1 || len(open) != stillOpen {
				t.Errorf("outcome %d: calls %v, intents %+v", outcome, in.Cloud.Writes(), open)
			}
		})
	}
}

func TestEndlessThrottlingEndsWithItsCause(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		onCreate(in, fake.Subnet, func(int32, func() error) error { return fake.Fault(platform.Deferred, "slow down") })
		err := in.Create(t.Context())
		wantError(t, err, "gave up")
		wantError(t, err, "slow down")
	})
}

func TestInterruptLetsACallLand(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		onCreate(in, fake.Subnet, func(_ int32, apply func() error) error {
			interrupt()
			synctest.Wait()
			return apply()
		})
		if err := in.Create(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the interrupt", err)
		}
		state := stateOf(t, in)
		if recorded, _ := state.Resource(fake.Subnet); recorded.ID != itemOf(t, in, fake.Subnet).ID || len(state.Intents) > 0 || creates(in, fake.Machine) > 0 {
			t.Errorf("state %+v after %v", state, in.Cloud.Writes())
		}
	})
}

func TestRecordedIDWinsAmongTwinsAndElseTheLowest(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		twin := func(id string) {
			in.Cloud.Add(fake.Item{Object: platform.Object{Type: fake.Address, ID: id, Mark: platform.Mark{Cluster: in.Cluster, Asset: fake.Address}}})
		}
		for _, twins := range [][]string{{"m", "k", "l"}, {"a", "z"}} {
			for _, id := range twins {
				twin(id)
			}
			must(t, in.Create(t.Context()))
			if wantSettled(t, in); itemOf(t, in, fake.Address).ID != "k" {
				t.Errorf("with twins %v, %s won", twins, itemOf(t, in, fake.Address).ID)
			}
		}
	})
}

func TestAnotherClusterOfTheNameIsRefusedBeforeAnyWrite(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		must(t, in.Create(t.Context()))
		writes := len(in.Cloud.Writes())
		second := *in
		second.Store, second.Cluster.InfraID = &fake.Store{}, "demo-zzzzz"
		wantError(t, second.Create(t.Context()), "exists already, with infra ID "+in.Cluster.InfraID)
		if more := in.Cloud.Writes()[writes:]; len(more) > 0 {
			t.Errorf("calls: %v", more)
		}
	})
}

func TestSearchIsConclusiveOnlyAWindowFromTheCall(t *testing.T) {
	var called time.Time
	for since, want := range map[time.Duration]bool{0: false, 29 * time.Second: false, 30 * time.Second: true, -time.Second: false, -time.Hour: true} {
		if got := platform.Conclusive(called.Add(since), called, 30*time.Second); got != want {
			t.Errorf("%s after the call: %t, want %t", since, got, want)
		}
	}
}
