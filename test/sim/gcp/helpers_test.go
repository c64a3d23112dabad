package gcp_test

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	compute "cloud.google.com/go/compute/apiv1"
	"cloud.google.com/go/compute/apiv1/computepb"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/api/dns/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"

	"cluster-install.io/microshift-installer/test/sim"
)

const (
	project = sim.Project
	region  = sim.GCPRegion
	zone    = region + "-a"

	global   = "projects/" + project + "/global"
	regional = "projects/" + project + "/regions/" + region
	zonal    = "projects/" + project + "/zones/" + zone
	vm       = zonal + "/instances/vm"

	everyScope = "https://www.googleapis.com/auth/cloud-platform"
	// never is the length of something that a test must find unfinished.
	never = time.Hour
)

// fixture is a simulator with Google's own clients. What a test only needs to be there, it makes with do.
type fixture struct {
	*testing.T
	sim       *sim.Sim
	options   []option.ClientOption
	networks  *compute.NetworksClient
	instances *compute.InstancesClient
	dns       *dns.Service
	// violates is set by a test that sends what is not allowed.
	violates bool
}

func start(t *testing.T, options sim.Options) *fixture {
	f := &fixture{T: t, sim: must(sim.Start(options))}
	t.Cleanup(func() {
		f.sim.Close()
		if violations := f.sim.Violations(); len(violations) > 0 && !f.violates {
			t.Error(violations)
		}
	})
	f.signIn(f.serviceAccount(everyScope))
	return f
}

func (f *fixture) serviceAccount(scopes ...string) *auth.Credentials {
	return must(credentials.NewCredentialsFromFile(credentials.ServiceAccount, f.sim.GCPKeyFile(), &credentials.DetectOptions{Scopes: scopes}))
}

func (f *fixture) signIn(as *auth.Credentials) {
	f.options = []option.ClientOption{option.WithAuthCredentials(as), option.WithEndpoint(f.sim.Endpoint())}
	f.networks = must(compute.NewNetworksRESTClient(f.Context(), f.options...))
	f.instances = must(compute.NewInstancesRESTClient(f.Context(), f.options...))
	f.dns = must(dns.NewService(f.Context(), f.options[0], option.WithEndpoint(f.sim.Endpoint()+"/")))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](f *fixture, what string, got, want T) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// refused checks a client's result for an error with this status, reason and text.
func (f *fixture) refused(status int, reason string, texts ...string) func(any, error) {
	return func(_ any, err error) {
		f.Helper()
		var e *googleapi.Error
		if !errors.As(err, &e) || e.Code != status || len(e.Errors) != 1 || e.Errors[0].Reason != reason {
			f.Fatalf("got %v, want %d %s", err, status, reason)
		}
		f.says(e.Error(), texts...)
	}
}

func (f *fixture) says(got string, texts ...string) {
	f.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			f.Fatalf("%q is not in %s", text, got)
		}
	}
}

// answers makes a colleague's call, such as "GET projects/p", and checks its outcome.
func (f *fixture) answers(status int, call, body string, texts ...string) {
	f.Helper()
	method, target, _ := strings.Cut(call, " ")
	got, reply := f.sim.GCPDo(method, target, body)
	if got != status {
		f.Fatalf("%s: got %d, want %d: %s", call, got, status, reply)
	}
	f.says(reply, texts...)
}

func (f *fixture) do(call, body string, texts ...string) {
	f.Helper()
	f.answers(http.StatusOK, call, body, texts...)
}

// finish polls faster than the client's own Wait, and returns the operation whether it failed or not.
func (f *fixture) finish(op *compute.Operation, err error) *computepb.Operation {
	f.Helper()
	for err == nil && !op.Done() {
		time.Sleep(time.Millisecond)
		err = op.Poll(f.Context())
	}
	if err != nil && (op == nil || op.Proto().GetError() == nil) {
		f.Fatal(err)
	}
	return op.Proto()
}

func codeOf(op *computepb.Operation) string {
	for _, e := range op.GetError().GetErrors() {
		return fmt.Sprint(op.GetHttpErrorStatusCode(), " ", e.GetCode())
	}
	return "none"
}

func (f *fixture) insertNetwork(name string, requestID ...string) (*compute.Operation, error) {
	r := &computepb.InsertNetworkRequest{Project: project, NetworkResource: &computepb.Network{Name: &name, Description: new("mark"), AutoCreateSubnetworks: new(false)}}
	for _, id := range requestID {
		r.RequestId = &id
	}
	return f.networks.Insert(f.Context(), r)
}

func (f *fixture) getNetwork(name string) (*computepb.Network, error) {
	return f.networks.Get(f.Context(), &computepb.GetNetworkRequest{Project: project, Network: name})
}

func (f *fixture) deleteNetwork(name string) (*compute.Operation, error) {
	return f.networks.Delete(f.Context(), &computepb.DeleteNetworkRequest{Project: project, Network: name})
}

func (f *fixture) listNetworks(filter string) (string, error) {
	var names []string
	for pages := f.networks.List(f.Context(), &computepb.ListNetworksRequest{Project: project, Filter: &filter}); ; {
		n, err := pages.Next()
		if errors.Is(err, iterator.Done) {
			return strings.Join(names, " "), nil
		} else if err != nil {
			return "", err
		}
		names = append(names, n.GetName())
	}
}

// withNetwork makes the network "net" and its subnetwork "sub".
func (f *fixture) withNetwork() *fixture {
	f.Helper()
	f.do("POST "+global+"/networks", `{"name":"net","autoCreateSubnetworks":false}`)
	f.do("POST "+regional+"/subnetworks", `{"name":"sub","network":"global/networks/net","ipCidrRange":"10.0.0.0/24"}`)
	return f
}

// launch inserts the instance "vm" in that subnetwork, with an ephemeral address.
func (f *fixture) launch(changes ...func(*computepb.Instance)) (*compute.Operation, error) {
	i := &computepb.Instance{
		Name: new("vm"), MachineType: new(zonal + "/machineTypes/e2-standard-2"), Tags: &computepb.Tags{Items: []string{"node"}},
		Disks: []*computepb.AttachedDisk{{Boot: new(true), AutoDelete: new(true), InitializeParams: &computepb.AttachedDiskInitializeParams{
			SourceImage: new("projects/rhel-cloud/global/images/family/rhel-9-6-eus"), DiskType: new(zonal + "/diskTypes/pd-balanced"),
		}}},
		NetworkInterfaces: []*computepb.NetworkInterface{{Subnetwork: new(regional + "/subnetworks/sub"), AccessConfigs: []*computepb.AccessConfig{{}}}},
	}
	for _, change := range changes {
		change(i)
	}
	return f.instances.Insert(f.Context(), &computepb.InsertInstanceRequest{Project: project, Zone: zone, InstanceResource: i})
}

func withMetadata(key, value string) func(*computepb.Instance) {
	return func(i *computepb.Instance) {
		i.Metadata = &computepb.Metadata{Items: []*computepb.Items{{Key: &key, Value: &value}}}
	}
}

func (f *fixture) instance() *computepb.Instance {
	return must(f.instances.Get(f.Context(), &computepb.GetInstanceRequest{Project: project, Zone: zone, Instance: "vm"}))
}

// inventory names what exists, such as "disk/vm instance/vm".
func (f *fixture) inventory() string {
	var all []string
	for _, r := range f.sim.Resources() {
		all = append(all, strings.TrimPrefix(r.Type, "google_compute_")+"/"+path.Base(r.ID))
	}
	return strings.Join(all, " ")
}

func (f *fixture) vary(variants sim.GCPVariants) {
	f.sim.Update(func(o *sim.Options) { o.GCP.Variants = variants })
}
