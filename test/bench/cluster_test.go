//go:build integration

package bench

import (
	"fmt"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

func BenchmarkCluster(b *testing.B) {
	durations := sim.Typical()
	_, user := harness.Simulated(b, sim.Options{Durations: durations})
	got := installer(b, user, user.NewCluster("demo").Args("create cluster")...)
	chain := longestChain(durations)
	if got.wall < chain {
		b.Fatalf("it took %s, so %s is not the chain of waits", got.wall, chain)
	}

	r := newReport(b)
	r.row("", "time", "waits", "the rest", "CPU", "peak memory")
	r.row("create cluster", seconds(got.wall), seconds(chain), seconds(got.wall-chain), seconds(got.cpu), fmt.Sprintf("%.0f MiB", got.peakMiB))
	r.row()
	r.atMost("create cluster, of the longest chain of waits", ratio(got.wall, chain), 1.05, "x")
}

// longestChain is what an installer that took no time would need. DNS can sync beside all the rest.
func longestChain(d sim.Durations) time.Duration {
	node := d.Pending + d.Boot
	for _, stage := range sim.Stages() {
		length, listed := d.Stages[stage]
		if !listed {
			length = d.Stage
		}
		node += length
	}
	return max(node, d.DNSSync)
}
