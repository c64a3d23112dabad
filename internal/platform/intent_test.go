package platform_test

import (
	"sync/atomic"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/test/fake"
)

func TestTwinTooFreshToDeleteIsNotForgotten(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		var calls, deletes atomic.Int32
		in.Cloud.Intercept = func(call fake.Call, apply func() error) error {
			switch {
			case call.Verb == fake.Create && call.Type == fake.Address && calls.Add(1) == 1:
				mark := platform.Mark{Cluster: in.Cluster, Asset: fake.Address, Token: stateOf(t, in).IntentsOf(fake.Address)[0].Token}
				in.Cloud.Add(fake.Item{Object: platform.Object{Type: fake.Address, ID: "twin", Mark: mark}, ListedFrom: time.Now().Add(10 * time.Second)})
				return fake.Fault(platform.Unanswered, "no reply")
			case call.Verb == fake.Delete && deletes.Add(1) == 1:
				return fake.Fault(platform.Missing, "there is no twin")
			}
			return apply()
		}
		must(t, in.Create(t.Context()))
		wantSettled(t, in)
	})
}

func TestFixedFieldMayChangeOnceAnIntentIsRuledOut(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		onCreate(in, fake.Network, func(int32, func() error) error { return fake.ErrKilled })
		wantError(t, in.Create(t.Context()), "killed")
		time.Sleep(time.Hour)
		in.Cloud.Intercept, in.Range = nil, "large"
		must(t, in.Create(t.Context()))
		wantSettled(t, in)
	})
}
