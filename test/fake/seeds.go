package fake

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
)

// Run runs a test on simulated time, with a new Install among bystanders.
func Run(t *testing.T, seed uint64, test func(*testing.T, *Install)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		in := NewInstall(seed)
		in.addBystanders(t)
		test(t, in)
	})
}

// EachStorm runs a subtest in a Storm for each seed.
func EachStorm(t *testing.T, seeds uint64, test func(*testing.T, *Install, *rand.Rand)) {
	t.Helper()
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			Run(t, seed, func(t *testing.T, in *Install) {
				in.Cloud.Weather = Storm()
				test(t, in, rand.New(rand.NewPCG(seed, 1)))
			})
		})
	}
}

// EachKill runs a subtest for each point of a run, with a Fuse that blows there. The test arms it.
// Reads lag, so that what a killed run has just made is hidden from the next.
func EachKill(t *testing.T, test func(*testing.T, *Install, *Fuse)) {
	t.Helper()
	for point, blown := 0, true; blown; point++ {
		// A subtest that -run has left out must not end the search for the one that it asks for.
		blown = point < 1000
		t.Run(fmt.Sprint("point ", point), func(t *testing.T) {
			fuse := BlowAfter(point)
			defer func() { blown = fuse.Blown() }()
			Run(t, uint64(point), func(t *testing.T, in *Install) {
				in.Cloud.Weather = Weather{Lag: Storm().Lag}
				test(t, in, fuse)
			})
			if point == 0 && !fuse.Blown() {
				t.Error("nothing ran on the fuse")
			}
		})
	}
}
