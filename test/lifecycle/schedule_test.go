package lifecycle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

// schedule is what befalls one cluster, on top of the noise on its calls.
type schedule struct {
	lag time.Duration
	// rebootIn and dropIn are the stages in which the node reboots and its connections drop, if any.
	rebootIn, dropIn string
	// create and destroy each end one run of that command.
	create, destroy []mishap
	// abandon goes from the last mishap of create straight to destroy.
	abandon bool
}

func (s schedule) String() string {
	return fmt.Sprintf("lag %s, reboot in %q, connections dropped in %q, create: %q, abandoned: %t, destroy: %q",
		s.lag, s.rebootIn, s.dropIn, s.create, s.abandon, s.destroy)
}

func drawSchedule(random *rand.Rand, want recording) schedule {
	var s schedule
	if random.IntN(4) > 0 {
		s.lag = time.Duration(random.Int64N(int64(harness.Window * 7 / 10))).Round(time.Millisecond)
	}
	if random.IntN(3) == 0 {
		s.rebootIn = pick(random, want.stages)
	}
	if random.IntN(3) == 0 {
		s.dropIn = pick(random, want.stages)
	}
	for range pick(random, []int{0, 1, 1, 1, 2}) {
		s.create = append(s.create, drawMishap(random, want.create))
	}
	s.abandon = len(s.create) > 0 && random.IntN(3) == 0
	for range random.IntN(2) {
		s.destroy = append(s.destroy, drawMishap(random, want.destroy))
	}
	return s
}

func drawMishap(random *rand.Rand, points []point) mishap {
	b := pick(random, []blow{kill, kill, expiry, diskFull})
	switch {
	case b == expiry:
		// Only a write to the cloud that is still to come is sure to need the credentials.
		points = slices.DeleteFunc(slices.Clone(points), func(p point) bool {
			return p.stage != "" || p.service == nodeService || p.phase == sim.After
		})
	case b == diskFull && !canFillDisk:
		b = kill
	}
	return mishap{b, pick(random, points)}
}

// disturb acts on the node once, in the middle of a stage, during whichever run gets there.
func (tr *trial) disturb(stage string, act func(*sim.Node)) {
	if stage == "" {
		return
	}
	hold, there := tr.inStage(stage)
	go func() {
		defer hold.Release()
		select {
		case <-there:
			for _, node := range tr.cloud.Nodes() {
				act(node)
			}
		case <-tr.t.Context().Done():
		}
	}()
}
