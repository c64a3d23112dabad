package asset_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

// shape lists each asset's parents, which come before it.
type shape [][]int

func eachShape(t *testing.T, test func(*testing.T, *rand.Rand, shape)) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			parents, density := make(shape, 1+random.IntN(14)), random.Float64()/2
			for child := range parents {
				for parent := range child {
					if random.Float64() < density {
						parents[child] = append(parents[child], parent)
					}
				}
			}
			synctest.Test(t, func(t *testing.T) { test(t, random, parents) })
		})
	}
}

// puppets is a run whose assets each wait to be told how to end.
type puppets struct {
	verdicts []chan error
	result   chan error
	events   history

	mu     sync.Mutex
	starts []int
}

// start makes each output spell out its whole ancestry, so that a stale or early read shows in the state.
func start(t *testing.T, random *rand.Rand, parents shape, store asset.Store) *puppets {
	p := &puppets{result: make(chan error, 1), events: history{}, starts: make([]int, len(parents))}
	nodes := make([]asset.Asset, len(parents))
	for i := range parents {
		verdict := make(chan error, 1)
		p.verdicts = append(p.verdicts, verdict)
		var needs []asset.Asset
		for _, parent := range parents[i] {
			needs = append(needs, nodes[parent])
		}
		n := newNode(fmt.Sprint(i), nil, needs...)
		n.generate = func(ctx context.Context, s *asset.Step) error {
			p.mu.Lock()
			p.starts[i]++
			p.mu.Unlock()
			if err := <-verdict; err != nil {
				return err
			}
			var inputs []string
			for _, parent := range needs {
				inputs = append(inputs, asset.Get(s, parent.(*node)))
			}
			output := fmt.Sprint(i, inputs)
			if _, err := s.Load(&output); err != nil {
				return err
			}
			n.Set(output)
			return s.Save(ctx, output)
		}
		nodes[i] = n
	}
	random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	graph, ledger := graphOf(t, nodes...), open(t, store)
	go func() { p.result <- graph.Apply(t.Context(), ledger, p.events.observe) }()
	return p
}

// drive ends one running asset at a time, failing some. Whenever all is quiet, exactly those
// must have started whose parents had finished before the first failure.
func (p *puppets) drive(t *testing.T, random *rand.Rand, parents shape, failureRate float64) (map[int]error, error) {
	ended, due := map[int]error{}, make([]int, len(parents))
	for failed := false; ; {
		synctest.Wait()
		var running []int
		for i := range parents {
			if !failed && !slices.ContainsFunc(parents[i], func(parent int) bool { _, done := ended[parent]; return !done }) {
				due[i] = 1
			}
			if _, done := ended[i]; p.starts[i] > 0 && !done {
				running = append(running, i)
			}
		}
		if !slices.Equal(p.starts, due) {
			t.Errorf("in %v after %v: started %v, want %v", parents, ended, p.starts, due)
		}
		if len(running) == 0 {
			return ended, <-p.result
		}
		if len(p.result) > 0 {
			t.Errorf("Apply returned while %v were in flight", running)
		}
		next := running[random.IntN(len(running))]
		if ended[next] = nil; random.Float64() < failureRate {
			ended[next], failed = fmt.Errorf("cause <%d>", random.IntN(3)), true
		}
		p.verdicts[next] <- ended[next]
	}
}

func TestEachAssetRunsOnceAsSoonAsItsParentsFinish(t *testing.T) {
	eachShape(t, func(t *testing.T, random *rand.Rand, parents shape) {
		ended, err := start(t, random, parents, &fake.Store{}).drive(t, random, parents, 0)
		if err != nil || len(ended) != len(parents) {
			t.Errorf("%d of %d assets ran: %v", len(ended), len(parents), err)
		}
	})
}

func TestFailureRecordsWorkInFlightAndReportsEachCauseOnce(t *testing.T) {
	eachShape(t, func(t *testing.T, random *rand.Rand, parents shape) {
		store := &fake.Store{}
		run := start(t, random, parents, store)
		ended, err := run.drive(t, random, parents, 0.3)

		records, events, causes := open(t, store).State().Assets, history{}, map[string]bool{}
		for i, verdict := range ended {
			name := fmt.Sprint(i)
			if events[name] = []asset.EventKind{asset.Started, asset.Finished}; verdict != nil {
				events[name][1], causes[verdict.Error()] = asset.Failed, true
			}
			if _, recorded := records[name]; recorded != (verdict == nil) {
				t.Errorf("asset %d ended with %v, and recorded is %t", i, verdict, recorded)
			}
		}
		if diff := cmp.Diff(events, run.events); diff != "" {
			t.Errorf("events (-want +got):\n%s", diff)
		}
		var reported []string
		if err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				_, cause, _ := strings.Cut(line, ": ")
				reported = append(reported, cause)
			}
		}
		if slices.Sort(reported); !slices.Equal(reported, slices.Sorted(maps.Keys(causes))) {
			t.Errorf("reported %q, want each of %v once", reported, causes)
		}
	})
}

func TestResumedRunEndsLikeAnUnbrokenOne(t *testing.T) {
	eachShape(t, func(t *testing.T, random *rand.Rand, parents shape) {
		unbroken, broken := &fake.Store{}, &fake.Store{}
		_, err := start(t, random, parents, unbroken).drive(t, random, parents, 0)
		must(t, err)

		for range 2 {
			broken.Fuse = fake.BlowAfter(random.IntN(2 * len(parents)))
			run := start(t, random, parents, broken)
			for _, verdict := range run.verdicts {
				if random.IntN(8) == 0 {
					verdict <- errors.New("refused")
				}
				close(verdict)
			}
			if err := <-run.result; err == nil && broken.Fuse.Blown() {
				t.Error("a run whose store died reported success")
			}
		}
		broken.Fuse = nil
		_, err = start(t, random, parents, broken).drive(t, random, parents, 0)
		must(t, err)
		if diff := cmp.Diff(unbroken.Files()[asset.StateFile], broken.Files()[asset.StateFile]); diff != "" {
			t.Errorf("state (-unbroken +resumed):\n%s", diff)
		}
	})
}
