package gcp_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"cluster-install.io/microshift-installer/test/sim"
)

func TestAnUnfinishedInsert(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		f := start(t, sim.Options{Durations: sim.Durations{GCP: sim.GCPDurations{Network: never}}})
		f.vary(sim.GCPVariants{HiddenWhileInserting: hidden})
		op := must(f.insertNetwork("net"))
		equal(f, "done", op.Poll(f.Context()) != nil || op.Done(), false)
		equal(f, "resources", f.sim.Resources(), []sim.Resource{{Type: "google_compute_network", ID: global + "/networks/net", Account: project, Description: "mark"}})
		f.refused(409, "alreadyExists")(f.insertNetwork("net"))
		f.answers(400, "POST "+regional+"/subnetworks", `{"name":"sub","network":"global/networks/net","ipCidrRange":"10.0.0.0/24"}`, "resourceNotReady")
		f.do("GET "+global+"/operations?filter="+url.QueryEscape(`(status ne DONE) (targetLink eq ".*/networks/n\w+")`), "", op.Name())
		if hidden {
			f.refused(404, "notFound")(f.getNetwork("net"))
			f.refused(404, "notFound")(f.deleteNetwork("net"))
		} else {
			equal(f, "listed", must(f.listNetworks("")), "default net")
			f.refused(400, "resourceNotReady")(f.deleteNetwork("net"))
		}
	}
}

func TestAnOperationOutlivesItsClient(t *testing.T) {
	f := start(t, sim.Options{Durations: sim.Durations{GCP: sim.GCPDurations{Instance: 20 * time.Millisecond}}}).withNetwork()
	op := must(f.launch())
	equal(f, "status at first", op.Proto().GetStatus().String(), "RUNNING")
	for len(f.sim.GCPInstances()) == 0 {
		time.Sleep(time.Millisecond)
	}
	equal(f, "status", f.instance().GetStatus(), "RUNNING")
}

func TestRequestIDs(t *testing.T) {
	f, id := start(t, sim.Options{}), uuid.NewString()
	first := f.finish(f.insertNetwork("a", id))
	equal(f, "clientOperationId", first.GetClientOperationId(), id)
	f.finish(f.deleteNetwork("a"))
	equal(f, "the repeat", f.finish(f.insertNetwork("a", id)).GetName(), first.GetName())
	equal(f, "a changed repeat", f.finish(f.insertNetwork("b", id)).GetName(), first.GetName())
	equal(f, "made", f.inventory(), "")
	f.refused(400, "invalid", "requestId")(f.insertNetwork("a", uuid.Nil.String()))

	f.vary(sim.GCPVariants{ChangedReplayRefused: true})
	f.refused(400, "invalid", "different request")(f.insertNetwork("b", id))
	f.vary(sim.GCPVariants{ForgetsRequestIDs: true})
	f.finish(f.insertNetwork("a", id))
	equal(f, "made once forgotten", f.inventory(), "network/a")
}

func TestFailuresReplay(t *testing.T) {
	f, id := start(t, sim.Options{}), uuid.NewString()
	f.finish(f.insertNetwork("a"))
	f.refused(409, "alreadyExists")(f.insertNetwork("a", id))
	f.finish(f.deleteNetwork("a"))
	f.vary(sim.GCPVariants{RefusalsReplay: true})
	f.refused(409, "alreadyExists")(f.insertNetwork("a", id))

	f.vary(sim.GCPVariants{ErrorsInOperation: true, NameHeld: never})
	equal(f, "just after the delete", codeOf(f.finish(f.insertNetwork("a", id))), "409 RESOURCE_ALREADY_EXISTS")
	f.vary(sim.GCPVariants{})
	op := must(f.insertNetwork("a", id))
	f.says(fmt.Sprint(op.Wait(f.Context())), "RESOURCE_ALREADY_EXISTS")
	equal(f, "with a new ID", codeOf(f.finish(f.insertNetwork("a", uuid.NewString()))), "none")
}

func TestBusyNetworkAndRepeatedDelete(t *testing.T) {
	f := start(t, sim.Options{}).withNetwork()
	f.finish(f.insertNetwork("other"))
	f.sim.Update(func(o *sim.Options) { o.Durations.GCP.Delete = never })
	must(f.deleteNetwork("other"))
	f.refused(400, "resourceNotReady")(f.deleteNetwork("other"))
	must(f.subnetworks().Delete(f.Context(), deleteSub()))

	f.sim.Update(func(o *sim.Options) { o.Durations.GCP.Delete = 0 })
	f.vary(sim.GCPVariants{RepeatedDeleteAccepted: true, BusyNetwork: true})
	equal(f, "the second delete", codeOf(f.finish(f.deleteNetwork("other"))), "404 RESOURCE_NOT_FOUND")
	f.answers(400, "POST "+global+"/firewalls", sshRule, "resourceNotReady", "networks/net")
	f.vary(sim.GCPVariants{})
	f.do("POST "+global+"/firewalls", sshRule)
}

func TestReadsLag(t *testing.T) {
	f := start(t, sim.Options{})
	f.finish(f.insertNetwork("old"))
	f.sim.Update(func(o *sim.Options) { o.ReadLag = never })
	f.finish(f.insertNetwork("new"))
	f.finish(f.deleteNetwork("old"))
	equal(f, "listed", must(f.listNetworks("")), "default old")
	f.refused(404, "notFound")(f.getNetwork("new"))
	f.do("GET "+global+"/networks/new", "")
	f.sim.Update(func(o *sim.Options) { o.ReadLag = 0 })
	equal(f, "listed later", must(f.listNetworks("")), "default new")
}

func TestPagesAndFilters(t *testing.T) {
	f := start(t, sim.Options{EmptyPages: true, PageSize: 1})
	for _, name := range []string{"demo", "demo-2", "other"} {
		f.finish(f.insertNetwork(name))
	}
	before := len(f.sim.Calls())
	equal(f, "all", must(f.listNetworks("")), "default demo demo-2 other")
	equal(f, "pages", len(f.sim.Calls())-before, 5)
	for filter, want := range map[string]string{
		`name eq demo`:                          "demo",
		`name eq "demo(-\d)?"`:                  "demo demo-2",
		`name ne 'de.*'`:                        "other",
		`(name eq (demo|other)) (mtu eq 1460)`:  "demo other",
		`name = demo-2`:                         "demo-2",
		`description:*`:                         "demo demo-2 other",
		`(mtu >= 1460) (name != "demo")`:        "default demo-2 other",
		`mtu < 999`:                             "",
		`routingConfig.routingMode = GLOBAL`:    "",
		`name=default OR name=demo AND mtu>999`: "default demo",
	} {
		equal(f, filter, must(f.listNetworks(filter)), want)
	}
	f.vary(sim.GCPVariants{SingleFieldRegexp: true})
	for filter := range strings.SplitSeq(`(name eq a) (name = b);name eq "(";(name eq a;name eq "a;labels.a = b;name;(name eq a) OR (name eq b);(name eq a) (mtu eq 1)`, ";") {
		f.refused(400, "invalid", "Invalid list filter expression")(f.listNetworks(filter))
	}
}
