package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

func TestInterruptStopsCleanlyAndSaysWhatNext(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t, sim.Options{})
			inFlight, release := make(chan struct{}), make(chan struct{})
			w.sim.SetHook(func(ctx context.Context, phase sim.Phase, c sim.Call) sim.Fault {
				if phase == sim.After && c.Action == "RunInstances" {
					close(inFlight)
					await(ctx, release)
				}
				return sim.Fault{}
			})
			create := w.Start(w.Args("create cluster")...)
			reach(t, inFlight, create)
			create.Signal(signal)
			create.Await("Stopping")
			close(release)
			stopped := create.Wait().Exits(8, "Interrupted.", "To remove it all:")
			equal(t, "the call in flight was recorded", strings.Contains(w.Read(state), `"id": "`+w.vm().ID), true)

			w.follow(stopped, "To resume:").OK()
			w.wantResources(whole)
			w.follow(stopped, "To remove it all:").OK()
			w.wantResources(0)
		})
	}
}

func await(ctx context.Context, event <-chan struct{}) {
	select {
	case <-event:
	case <-ctx.Done():
	}
}

func reach(t *testing.T, event <-chan struct{}, p *harness.Process) {
	t.Helper()
	select {
	case <-event:
	case <-p.Done():
		t.Fatalf("it ended too soon\n%s", p.Wait())
	}
}

func TestOneWriterInADirectory(t *testing.T) {
	w := newWorld(t, sim.Options{})
	hold := w.sim.Hold("packages")
	first := w.Start(w.Args("create cluster")...)
	reach(t, hold.Reached(), first)
	w.Create("cluster").Exits(1, fmt.Sprintf("`create cluster` (process %d", first.PID()))
	w.Destroy("--dry-run").OK("Would delete aws_vpc")

	destroy := w.Start(w.Args("destroy cluster")...)
	destroy.Await("Waiting up to 2m")
	hold.Release()
	first.Wait().OK()
	destroy.Wait().OK()
	w.wantResources(0)
}

func TestASecondDirectoryCannotTakeTheName(t *testing.T) {
	for _, dns := range []string{"manageDNS: true", "manageDNS: false"} {
		t.Run(dns, func(t *testing.T) {
			w := newWorld(t, sim.Options{})
			late := w.NewCluster("demo")
			w.Configure(dns)
			late.Configure(dns)
			w.Create("infrastructure").OK()
			var refused harness.Result
			w.wantWrites(func() {
				refused = late.Create("cluster").Exits(4, "a cluster named demo.example.com exists already")
				late.Destroy("--yes").OK()
			})
			w.follow(refused, "To destroy the other cluster", "--yes").OK()
			w.wantResources(0)
		})
	}
}

func TestTwoJobsRaceForOneName(t *testing.T) {
	for _, dns := range []string{"manageDNS: true", "manageDNS: false"} {
		t.Run(dns, func(t *testing.T) {
			w := newWorld(t, sim.Options{})
			jobs := []*harness.Cluster{w.Cluster, w.NewCluster("demo")}
			// No write lands until both have passed their plan.
			var arrived atomic.Int32
			both := make(chan struct{})
			open := sync.OnceFunc(func() { close(both) })
			w.sim.SetHook(func(ctx context.Context, phase sim.Phase, c sim.Call) sim.Fault {
				if phase == sim.Before && c.Write {
					if c.Action == "CreateVpc" && arrived.Add(1) == 2 {
						open()
					}
					await(ctx, both)
				}
				return sim.Fault{}
			})
			var running []*harness.Process
			for _, job := range jobs {
				job.Configure(dns)
				running = append(running, job.Start(job.Args("create infrastructure")...))
			}
			results := []harness.Result{running[0].Wait(), running[1].Wait()}
			if results[1].Code == 0 {
				jobs[0], jobs[1], results[0], results[1] = jobs[1], jobs[0], results[1], results[0]
			}
			results[1].Exits(4, "exists already")
			if dns == "manageDNS: true" {
				results[0].OK()
				// What the loser has left does not stand in the winner's way.
				jobs[0].Create("infrastructure").OK()
			}
			jobs[1].Destroy().OK()
			jobs[0].Create("cluster").OK()
			jobs[0].Destroy().OK()
			w.wantResources(0)
		})
	}
}

func TestAClosedPipeDoesNotEndTheRun(t *testing.T) {
	w := newWorld(t, sim.Options{})
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	create := w.Command(w.Args("create cluster")...)
	create.Stderr = writer
	if err := create.Run(); err != nil {
		t.Fatal(err)
	}
	w.wantResources(whole)
}

func TestTheRivalsRecordsGoEvenIfOursWouldHaveHadNone(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("infrastructure").OK()
	late := w.NewCluster("demo")
	late.Configure("manageDNS: false")
	w.follow(late.Create("infrastructure").Exits(4), "To destroy the other cluster", "--yes").OK()
	w.wantResources(0)
}
