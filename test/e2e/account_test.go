package e2e

import (
	"context"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/sim"
)

func TestWrongClockIsCorrected(t *testing.T) {
	w := newWorld(t, sim.Options{ClockSkew: 20 * time.Minute})
	w.Create("infrastructure").OK()
	w.Destroy().OK()
	w.wantResources(0)
}

func TestFreePlanIsNamed(t *testing.T) {
	w := newWorld(t, sim.Options{FreePlan: true})
	w.Create("infrastructure").Exits(4, "on the free plan", "c7i-flex.large")
	w.Configure("    instanceType: c7i-flex.large")
	w.Create("infrastructure").OK()
}

func TestUnusableDiskKeyIsNamed(t *testing.T) {
	w := newWorld(t, sim.Options{UnusableKey: true, Durations: sim.Durations{Pending: 200 * time.Millisecond}})
	w.Create("infrastructure").Exits(4, "InvalidKMSKey", "default EBS key", "--recreate")
	w.sim.Update(func(o *sim.Options) { o.UnusableKey = false })
	w.Create("infrastructure", "--recreate").OK()
	w.wantResources(whole)
}

func TestAdviceNamesTheActionThatWasDenied(t *testing.T) {
	w := newWorld(t, sim.Options{Hook: func(_ context.Context, _ sim.Phase, c sim.Call) sim.Fault {
		if c.Action == "CreateVpc" {
			return sim.Fault{Kind: sim.Refused, Code: "UnauthorizedOperation", Message: "User: me is not authorized to perform: ec2:CreateTags on resource: vpc/*"}
		}
		return sim.Fault{}
	}})
	w.Create("infrastructure").Exits(4, "grant ec2:CreateTags to")
}

func TestAddressThatCannotBeReleasedYetSaysWhy(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("infrastructure").OK()
	w.sim.SetHook(refuse("ReleaseAddress", "InvalidNetworkInterfaceID.NotFound"))
	w.Destroy("--timeout", "10s").Exits(4, "ReleaseAddress: InvalidNetworkInterfaceID.NotFound: The simulator was told to refuse this request\nThe cluster is not known")
	w.sim.SetHook(nil)
	w.Destroy().OK()
}
