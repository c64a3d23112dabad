//go:build integration

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/moto"
)

const (
	latency = 150 * time.Millisecond
	pending = 15 * time.Second
	// dnsSync is also all that the cloud imposes on a create, since the instance can start meanwhile.
	dnsSync = 30 * time.Second
)

func slowProxy(server *moto.Server) *moto.Proxy {
	return server.Proxy(moto.Delays{Latency: latency, Pending: pending, DNSSync: dnsSync})
}

// run is one command, and the calls that it made.
type run struct {
	usage
	began time.Time
	calls []moto.Call
}

// cycle is a tool's three commands: create, the same again, and destroy.
type cycle struct{ create, again, destroy run }

// runCycle fails if a command did not do what its figure is taken to mean.
func runCycle(b *testing.B, proxy *moto.Proxy, create, destroy func() usage) cycle {
	b.Helper()
	record := func(command func() usage) run {
		began := time.Now()
		return run{usage: command(), began: began, calls: proxy.Take()}
	}
	c := cycle{create: record(create), again: record(create), destroy: record(destroy)}
	if i := slices.IndexFunc(c.again.calls, moto.Call.Write); i >= 0 {
		b.Fatalf("the second run had something to do: %s", c.again.calls[i].Action)
	}
	if !slices.ContainsFunc(c.destroy.calls, func(call moto.Call) bool { return call.Action == "DeleteVpc" }) {
		b.Fatal("destroy did not get as far as the VPC")
	}
	return c
}

func installerCycle(b *testing.B, proxy *moto.Proxy) cycle {
	b.Helper()
	c := moto.Configure(harness.NewUser(b, proxy.Env()...).NewCluster("demo"), "4.20")
	c.Configure("    instanceType: t3.medium")
	command := func(name string) func() usage {
		return func() usage { return installer(b, c.User, c.Args(name, "--timeout", "2m")...) }
	}
	return runCycle(b, proxy, command("create infrastructure"), command("destroy cluster"))
}

// warmMoto starts moto and has it load all that the installer calls, which would count against whoever came first.
func warmMoto(b *testing.B) *moto.Server {
	server := moto.Start(b)
	installerCycle(b, server.Proxy(moto.Delays{}))
	return server
}

func (c cycle) peakMiB() float64 { return max(c.create.peakMiB, c.again.peakMiB, c.destroy.peakMiB) }

func (r run) polls() int {
	count := 0
	for _, call := range r.calls {
		if call.Poll {
			count++
		}
	}
	return count
}

// work counts the calls other than status polls, whose number depends on timing.
func (r run) work() int { return len(r.calls) - r.polls() }

// inMoto is the time for which moto was working on at least one call other than a poll.
func (r run) inMoto() (total time.Duration) {
	var until time.Time
	for _, call := range slices.SortedFunc(slices.Values(r.calls), func(a, b moto.Call) int { return a.Forwarded.Compare(b.Forwarded) }) {
		if !call.Poll && call.Answered.After(until) {
			total += min(call.Answered.Sub(call.Forwarded), call.Answered.Sub(until))
			until = call.Answered
		}
	}
	return total
}

func (r report) cycleHeading() {
	r.row("", "time", "CPU", "in moto", "calls", "polls", "peak memory")
}

func (r report) cycle(who string, c cycle) {
	r.run(who+": create", c.create)
	r.run(who+": again", c.again)
	r.run(who+": destroy", c.destroy)
}

func (r report) run(what string, one run) {
	r.row(what, seconds(one.wall), seconds(one.cpu), seconds(one.inMoto()), fmt.Sprint(one.work()), fmt.Sprint(one.polls()), fmt.Sprintf("%.0f MiB", one.peakMiB))
	if !testing.Verbose() {
		return
	}
	fmt.Printf("\n%s: calls, from and to\n", what)
	for _, call := range slices.SortedFunc(slices.Values(one.calls), func(a, b moto.Call) int { return a.Arrived.Compare(b.Arrived) }) {
		fmt.Printf("%7.2f %7.2f  %s\n", call.Arrived.Sub(one.began).Seconds(), call.Answered.Sub(one.began).Seconds(), call.Action)
	}
}
