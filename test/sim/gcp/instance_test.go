package gcp_test

import (
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/compute/apiv1/computepb"

	"cluster-install.io/microshift-installer/test/sim"
)

func TestCatalog(t *testing.T) {
	f := start(t, sim.Options{})
	const home, images = "GET projects/" + project, "GET projects/rhel-cloud/global/images/"
	f.do(home+"/regions/us-east1", "", "zones/us-east1-b", `"metric":"CPUS"`)
	f.do(home+"/zones?filter=name+eq+us-west1-.*", "", "us-west1-c")
	f.do("GET "+zonal, "", `"region":"https://www.googleapis.com/compute/v1/`+regional)
	f.answers(400, home+"/zones/us-east1-a", "", "Unknown zone")
	f.answers(404, "GET projects/nobodys", "")
	f.do("GET "+zonal+"/machineTypes/e2-medium", "", `"guestCpus":2,"memoryMb":4096`, `"isSharedCpu":true`)
	f.do("GET "+zonal+"/machineTypes/g2-standard-4", "", "nvidia-l4")
	f.do(home+"/zones/us-central1-b/machineTypes/t2a-standard-2", "", "ARM64")
	f.answers(404, "GET "+zonal+"/machineTypes/t2a-standard-2", "")
	f.do(images+"family/rhel-9-6-eus-arm64", "", `"name":"rhel-9-6-eus-arm64-v20261210"`, "ARM64", `"diskSizeGb":"20"`, "UEFI_COMPATIBLE")
	f.do(images+"rhel-9-v20261110", "", "DEPRECATED")

	f.sim.Update(func(o *sim.Options) { o.GCP.HideEUS, o.GCP.Variants.UnknownPlaceNotFound = true, true })
	f.answers(404, images+"family/rhel-9-6-eus", "")
	f.answers(404, home+"/regions/moon1", "")
}

func TestLaunchRefusals(t *testing.T) {
	type instance = computepb.Instance
	image := func(name string) func(*instance) {
		return func(i *instance) {
			i.Disks[0].InitializeParams.SourceImage, i.ShieldedInstanceConfig = &name, &computepb.ShieldedInstanceConfig{}
		}
	}
	size := func(name string) func(*instance) {
		return func(i *instance) { i.MachineType = new(zonal + "/machineTypes/" + name) }
	}
	f := start(t, sim.Options{}).withNetwork()
	for want, change := range map[string]func(*instance){
		"pd-balanced disk type cannot be used by n4": size("n4-standard-2"),
		"does not exist in zone":                     size("t2a-standard-2"),
		"do not support live migration":              size("g2-standard-4"),
		"Quota 'CPUS' exceeded":                      size("e2-standard-32"),
		"UEFI-compatible":                            image("global/images/custom-rhel-bios"),
		"architecture (ARM64)":                       image("global/images/custom-rhel-arm64"),
		"obsolete":                                   image("projects/rhel-cloud/global/images/rhel-9-v20260610"),
		"is too large":                               withMetadata("startup-script", strings.Repeat("x", 256<<10+1)),
		"smaller than the image":                     func(i *instance) { i.Disks[0].InitializeParams.DiskSizeGb = new(int64(19)) },
		"Label key 'a/b'":                            func(i *instance) { i.Labels = map[string]string{"a/b": "c"} },
		"Label value 'a.b'":                          func(i *instance) { i.Disks[0].InitializeParams.Labels = map[string]string{"k": "a.b"} },
		"resource.tags.items":                        func(i *instance) { i.Tags.Items = []string{"9"} },
		"resource.hostname":                          func(i *instance) { i.Hostname = new("short") },
		"subnetwork resource cannot be found":        func(i *instance) { i.NetworkInterfaces[0].Subnetwork = new(regional + "/subnetworks/none") },
	} {
		if _, err := f.launch(change); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	for want, policies := range map[string]sim.GCPPolicies{
		"requireOsLogin": {RequireOSLogin: true}, "vmExternalIpAccess": {VMExternalIPAccess: true},
		"requireShieldedVm": {RequireShieldedVM: true}, "trustedImageProjects": {TrustedImageProjects: true},
	} {
		f.sim.Update(func(o *sim.Options) { o.GCP.Policies = policies })
		f.refused(412, "conditionNotMet", "constraints/compute."+want)(f.launch(withMetadata("enable-oslogin", "FALSE")))
	}
	equal(f, "made", f.inventory(), "network/net subnetwork/sub")
}

func TestAFullZoneLeavesNothing(t *testing.T) {
	f := start(t, sim.Options{GCP: sim.GCPOptions{NoCapacity: []string{zone}}}).withNetwork()
	equal(f, "error", codeOf(f.finish(f.launch())), "503 ZONE_RESOURCE_POOL_EXHAUSTED")
	f.vary(sim.GCPVariants{ExhaustedWithDetails: true})
	equal(f, "the other error", codeOf(f.finish(f.launch())), "503 ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS")
	equal(f, "made", f.inventory(), "network/net subnetwork/sub")
}

func TestDisks(t *testing.T) {
	f := start(t, sim.Options{}).withNetwork()
	data := func(size int64, autoDelete bool) func(*computepb.Instance) {
		return func(i *computepb.Instance) {
			i.Disks = append(i.Disks, &computepb.AttachedDisk{
				AutoDelete: &autoDelete, InitializeParams: &computepb.AttachedDiskInitializeParams{DiskName: new("data"), DiskSizeGb: &size},
			})
		}
	}
	f.finish(f.launch(data(30, false)))
	f.do("GET "+regional, "", `{"metric":"DISKS_TOTAL_GB","limit":4096,"usage":30}`, `{"metric":"SSD_TOTAL_GB","limit":500,"usage":20}`)
	f.answers(400, "DELETE "+zonal+"/disks/data", "", "resourceInUseByAnotherResource")
	f.do("DELETE "+vm, "")
	equal(f, "left", f.inventory(), "network/net subnetwork/sub disk/data")

	f.finish(f.launch(data(50, true)))
	equal(f, "the size of the namesake", f.instance().Disks[1].GetDiskSizeGb(), 30)
	f.do("DELETE "+vm, "")
	equal(f, "left at last", f.inventory(), "network/net subnetwork/sub")
}

func TestInstanceStates(t *testing.T) {
	f := start(t, sim.Options{}).withNetwork()
	f.finish(f.launch())
	first := f.sim.GCPInstances()[0]
	equal(f, "image", first.Image, "projects/rhel-cloud/global/images/rhel-9-6-eus-v20261210")
	for _, step := range []struct {
		verb   string
		status int
		state  string
	}{{"suspend", 200, "SUSPENDED"}, {"start", 400, "SUSPENDED"}, {"resume", 200, "RUNNING"}, {"stop", 200, "TERMINATED"}, {"resume", 400, "TERMINATED"}, {"start", 200, "RUNNING"}} {
		f.answers(step.status, "POST "+vm+"/"+step.verb, "")
		equal(f, "state after "+step.verb, f.instance().GetStatus(), step.state)
	}
	if ip := f.sim.GCPInstances()[0].PublicIP; ip == "" || ip == first.PublicIP {
		t.Fatalf("the ephemeral address went from %q to %q", first.PublicIP, ip)
	}

	tags := `{"items":["new"],"fingerprint":"` + f.instance().Tags.GetFingerprint() + `"}`
	f.do("POST "+vm+"/setTags", tags)
	f.answers(412, "POST "+vm+"/setTags", tags)
	equal(f, "tags", f.instance().Tags.Items, []string{"new"})
	f.do("POST "+vm+"/setDeletionProtection", "")
	f.answers(400, "DELETE "+vm, "", "protected against deletion")
	f.do("POST "+vm+"/setDeletionProtection?deletionProtection=false", "")
	f.do("DELETE "+zonal+"/instances/"+first.ID, "")
	equal(f, "state", f.sim.GCPInstances()[0].State, "DELETED")
}

func (f *fixture) hostKeys() (*computepb.GuestAttributes, error) {
	return f.instances.GetGuestAttributes(f.Context(), &computepb.GetGuestAttributesInstanceRequest{Project: project, Zone: zone, Instance: "vm", QueryPath: new("hostkeys/")})
}

func (f *fixture) awaitBoot() *sim.Node {
	node := f.sim.GCPInstances()[0].Node
	for node.HostKey() == "" {
		time.Sleep(time.Millisecond)
	}
	return node
}

func TestHostKeyIsAGuestAttribute(t *testing.T) {
	f := start(t, sim.Options{}).withNetwork()
	f.finish(f.launch(withMetadata("enable-guest-attributes", "TRUE")))
	node := f.awaitBoot()
	item := must(f.hostKeys()).GetQueryValue().GetItems()[0]
	equal(f, "key", item.GetNamespace()+"/"+item.GetKey()+" "+item.GetValue(), "hostkeys/"+node.HostKey())

	f.vary(sim.GCPVariants{GuestAttributesWindow: never})
	for range 9 {
		must(f.hostKeys())
	}
	f.refused(403, "rateLimitExceeded")(f.hostKeys())
	f.sim.Update(func(o *sim.Options) { o.GCP.Policies.DisableGuestAttributesAccess = true })
	f.refused(412, "conditionNotMet", "disableGuestAttributesAccess")(f.hostKeys())
}

func TestTheMachineGetsItsScriptAndImage(t *testing.T) {
	f := start(t, sim.Options{}).withNetwork()
	f.finish(f.launch(withMetadata("startup-script", "no script")))
	f.awaitBoot()
	f.do("GET "+vm+"/serialPort", "", "the startup script has no #! line", "Linux 9.6")
	f.do("GET "+vm+"/serialPort?start=-1", "", `"contents":"\n"`)

	equal(f, "attributes that were not enabled", len(must(f.hostKeys()).GetQueryValue().GetItems()), 0)
	f.vary(sim.GCPVariants{GuestAttributesNotFound: true})
	f.refused(404, "notFound")(f.hostKeys())
}
