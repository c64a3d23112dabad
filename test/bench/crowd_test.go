//go:build integration

package bench

import (
	"fmt"
	"testing"

	"cluster-install.io/microshift-installer/test/moto"
)

// few neighbours make the quiet account. Ten times as many have more records than fit one page of Route 53's.
const few = 4

func BenchmarkCrowd(b *testing.B) {
	server := warmMoto(b)
	proxy := slowProxy(server)
	// Their records sort on both sides of the cluster's, "demo".
	server.Populate("app", few/2)
	server.Populate("web", few/2)
	quiet := installerCycle(b, proxy)
	server.Populate("batch", 9*few/2)
	server.Populate("shop", 9*few/2)
	crowded := installerCycle(b, proxy)

	r := newReport(b)
	r.cycleHeading()
	r.cycle(fmt.Sprintf("%d neighbours, %d records", few, few*moto.RecordsPerNeighbour), quiet)
	r.cycle(fmt.Sprintf("%d neighbours, %d records", 10*few, 10*few*moto.RecordsPerNeighbour), crowded)
	r.row()
	compare := func(command string, quiet, crowded run) {
		r.atMost(command+", more calls", float64(crowded.work()-quiet.work()), 0, "calls")
		r.atMost(command+", time", ratio(crowded.wall, quiet.wall), 1.1, "x")
		// moto answers a filter by going through all that it has, which is no time of the installer's.
		r.atMost(command+", time outside moto", ratio(crowded.wall-crowded.inMoto(), quiet.wall-quiet.inMoto()), 1.1, "x")
	}
	compare("create", quiet.create, crowded.create)
	compare("again", quiet.again, crowded.again)
	compare("destroy", quiet.destroy, crowded.destroy)
}
