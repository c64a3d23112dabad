//go:build integration

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/harness"
)

const userdataRuns = 31

func BenchmarkUserdata(b *testing.B) {
	user := harness.NewUser(b)
	// This reads the binary into the page cache.
	installer(b, user, "version")
	var baseline, userdata []usage
	// In turns, so that both meet the same noise.
	for range userdataRuns {
		baseline = append(baseline, installer(b, user, "version"))
		userdata = append(userdata, installer(b, user, user.NewCluster("demo").Args("create userdata")...))
	}

	r := newReport(b)
	r.row(fmt.Sprint(userdataRuns, " runs"), "median", "slowest", "peak memory")
	summarize(r, "version", baseline)
	median, peakMiB := summarize(r, "create userdata", userdata)
	r.row()
	r.atMost("create userdata, median time", median.Seconds()*1000, 100, "ms")
	r.atMost("create userdata, peak memory", peakMiB, 64, "MiB")
}

func summarize(r report, command string, runs []usage) (median time.Duration, peakMiB float64) {
	var times []time.Duration
	for _, run := range runs {
		times, peakMiB = append(times, run.wall), max(peakMiB, run.peakMiB)
	}
	slices.Sort(times)
	median = times[len(times)/2]
	const precision = 100 * time.Microsecond
	r.row(command, median.Round(precision).String(), slices.Max(times).Round(precision).String(), fmt.Sprintf("%.1f MiB", peakMiB))
	return median, peakMiB
}
