package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

const (
	project = "projects/" + sim.Project
	region  = project + "/regions/" + sim.GCPRegion
	// wholeGCP is like whole.
	wholeGCP = 13
)

// gcpWorld is a world whose cluster is on GCP.
type gcpWorld struct{ world }

func newGCPWorld(t *testing.T, options sim.Options) gcpWorld {
	t.Parallel()
	s, user := harness.Simulated(t, options)
	return gcpWorld{world{user.NewGCPCluster("demo"), s}}
}

// vm is the instance that booted last.
func (w gcpWorld) vm() sim.GCPInstance {
	w.T.Helper()
	all := w.sim.GCPInstances()
	if len(all) == 0 {
		w.T.Fatal("no instance has booted")
	}
	return all[len(all)-1]
}

// path returns that of the resource whose name has this ending.
func (w gcpWorld) path(ending string) string {
	w.T.Helper()
	for _, r := range w.sim.Resources() {
		if strings.HasSuffix(r.ID, "-"+ending) {
			return r.ID
		}
	}
	w.T.Fatalf("no name ends in %s", ending)
	return ""
}

// do makes a call behind the installer's back.
func (w gcpWorld) do(method, path, body string, args ...any) string {
	w.T.Helper()
	status, reply := w.sim.GCPDo(method, path, fmt.Sprintf(body, args...))
	if status != http.StatusOK {
		w.T.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
	return reply
}

// resource has the fields that tests read, of any type of resource.
type resource struct {
	Description, LabelFingerprint string
	Labels                        map[string]string
	Tags                          struct{ Fingerprint string }
	SourceRanges                  []string
	Disabled                      bool
	Allowed                       []struct {
		IPProtocol string
		Ports      []string
	}
}

func (w gcpWorld) get(path string) (r resource) {
	w.T.Helper()
	if err := json.Unmarshal([]byte(w.do("GET", path, "")), &r); err != nil {
		w.T.Fatal(err)
	}
	return r
}

// change sends "additions" or "deletions" of one A record to the public zone.
func (w gcpWorld) change(what, name, address string) {
	w.T.Helper()
	w.do("POST", "dns/v1/"+project+"/managedZones/"+sim.GCPZoneName+"/changes", `{%q: [{"name": "%s.", "type": "A", "ttl": 60, "rrdatas": [%q]}]}`, what, name, address)
}

// launch makes someone else's VM in the cluster's public subnetwork. nic is more fields for its interface.
func (w gcpWorld) launch(name, description, nic string) string {
	w.T.Helper()
	zone := project + "/zones/us-central1-b"
	w.do("POST", zone+"/instances", `{"name": %q, "description": %q, "machineType": "%s/machineTypes/e2-medium",
		"disks": [{"boot": true, "autoDelete": true, "initializeParams": {"sourceImage": "projects/rhel-cloud/global/images/family/rhel-9"}}],
		"networkInterfaces": [{"subnetwork": %q%s}]}`, name, description, zone, w.path("public"), nic)
	return zone + "/instances/" + name
}

func (w gcpWorld) patchRule(ending, fields string) {
	w.T.Helper()
	w.do("PATCH", w.path(ending), `{"name": %q, %s}`, path.Base(w.path(ending)), fields)
}

func (w gcpWorld) detachAddress() {
	w.T.Helper()
	w.do("POST", w.vm().Path+"/deleteAccessConfig?networkInterface=nic0&accessConfig=External+NAT", "")
}

// signalAfter runs a command and signals it once the cloud has accepted the action.
func (w gcpWorld) signalAfter(action, command string, signal func(*harness.Process), flags ...string) harness.Result {
	w.T.Helper()
	var once sync.Once
	accepted, signalled := make(chan struct{}), make(chan struct{})
	w.sim.SetHook(func(_ context.Context, phase sim.Phase, c sim.Call) sim.Fault {
		if phase == sim.After && c.Action == action && c.Applied {
			once.Do(func() { close(accepted) })
			<-signalled
		}
		return sim.Fault{}
	})
	defer w.sim.SetHook(nil)
	p := w.Start(w.Args(command, flags...)...)
	select {
	case <-accepted:
	case <-p.Done():
		w.T.Fatalf("it never called %s\n%s", action, p.Wait())
	}
	signal(p)
	close(signalled)
	return p.Wait()
}
