package e2e

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/sim"
	"cluster-install.io/microshift-installer/test/sim/gcp/compute"
)

func TestGCPCluster(t *testing.T) {
	w := newGCPWorld(t, sim.Options{})
	w.Configure("    bootDiskSizeGB: 45", "tags: {team: edge}")
	result := w.Create("cluster").OK("API:     https://api.demo.example.com:6443")
	w.wantResources(wholeGCP)
	equal(t, "a warning", strings.Contains(result.Stderr, "Warning"), false)

	vm := w.vm()
	equal(t, "the machine", vm.Zone+" "+vm.MachineType+" "+path.Base(vm.Image), "us-central1-a e2-standard-2 rhel-9-8-eus-v20261210")
	equal(t, "shielded", vm.SecureBoot && vm.VTPM && vm.IntegrityMonitoring, true)
	equal(t, "service accounts", len(vm.ServiceAccounts), 0)
	equal(t, "the subnetwork", path.Base(vm.Subnetwork), path.Base(w.path("public")))
	var disks []string
	for _, d := range vm.Disks {
		disks = append(disks, fmt.Sprint(d.Type, " ", d.SizeGB, " ", d.AutoDelete, " ", w.get(project + "/zones/" + vm.Zone + "/disks/" + d.Name).Labels["team"]))
	}
	equal(t, "the disks", strings.Join(disks, ", "), "pd-balanced 45 true edge, pd-balanced 20 true edge")
	equal(t, "labels", vm.Labels["team"]+" "+w.get(w.path("address")).Labels["team"], "edge edge")
	equal(t, "the records", w.records(), strings.ReplaceAll("*.apps.demo.example.com=IP api.demo.example.com=IP demo.example.com=IP", "IP", vm.PublicIP))

	equal(t, "metadata", fmt.Sprint(slices.Sorted(maps.Keys(vm.Metadata))), "[block-project-ssh-keys enable-guest-attributes startup-script]")
	script := vm.Metadata["startup-script"]
	equal(t, "the script", script, w.Read("userdata/startup-script.sh"))
	for _, secret := range []string{"PRIVATE KEY", sim.RHSMPassword, sim.PullSecret} {
		for _, text := range []string{script, w.Read(state), w.Read(log), result.Stderr} {
			equal(t, "a secret in the open", strings.Contains(text, secret), false)
		}
	}
	equal(t, "known_hosts", w.Read("auth/known_hosts"), vm.PublicIP+" "+vm.Node.HostKey()+"\n")
	equal(t, "the project in metadata.json", strings.Contains(w.Read("metadata.json"), `"projectID": "`+sim.Project), true)

	// Any process on the VM can write its guest attributes, so they are believed only once.
	calls := len(w.sim.Calls())
	w.wantWrites(func() { w.Create("cluster").OK() })
	equal(t, "the host key asked again", slices.ContainsFunc(w.sim.Calls()[calls:], func(c sim.Call) bool { return c.Action == "instances.getGuestAttributes" }), false)

	w.Destroy().OK("found nothing")
	w.wantResources(0)
	for _, name := range []string{"userdata/startup-script.sh", "auth/id_ed25519"} {
		_, err := os.Stat(w.Path(name))
		equal(t, name+" is gone", os.IsNotExist(err), true)
	}
}

func TestGCPInternalCluster(t *testing.T) {
	options := sim.Options{GCP: sim.GCPOptions{VPN: true, Policies: sim.GCPPolicies{VMExternalIPAccess: true, RequireOSLogin: true, RequireShieldedVM: true}}}
	options.Durations.GCP.Router = sim.Brief().GCP.Router
	w := newGCPWorld(t, options)
	w.Configure("    dnsZoneName: "+sim.GCPZoneNamesakeName, "publish: Internal")
	w.Create("cluster").OK("cloud-user@10.0.16.2")
	vm := w.vm()
	equal(t, "the addresses", vm.PublicIP+"/"+vm.PrivateIP, "/10.0.16.2")
	equal(t, "NAT at boot", vm.HadWayOut, true)
	equal(t, "records at the address", strings.Count(w.records(), "=10.0.16.2"), 3)

	w.do("PATCH", w.path("router"), `{"nats": []}`)
	w.wantWrites(func() { w.Create("cluster").OK() }, "routers.patch")
	w.wantWrites(func() { w.Create("cluster").OK() })
	w.Edit(config, "publish: Internal", "publish: External")
	w.wantWrites(func() { w.Create("cluster").Exits(4, `publish cannot change from "Internal"`) })
	w.Destroy().OK()
	w.wantResources(0)
}

func TestGCPPlacement(t *testing.T) {
	const unsupported = "Red Hat does not support that pair"
	for name, test := range map[string]struct {
		options     sim.GCPOptions
		edit        [2]string
		more        string
		want, warns string
	}{
		"no image of that minor": {edit: [2]string{"4.22", "4.14"}, want: "us-central1-a rhel-9-6-eus", warns: "has RHEL 9.6. On a newer minor the node sets no release lock"},
		"the user's choice of a newer one": {
			edit: [2]string{"4.22", "4.20"}, more: "node: {image: projects/rhel-cloud/global/images/family/rhel-9-8-eus}",
			want: "us-central1-a rhel-9-8-eus", warns: "is for RHEL 9.6",
		},
		"no pinned family":        {options: sim.GCPOptions{HideEUS: true}, edit: [2]string{"4.22", "4.20"}, want: "us-central1-a rhel-9", warns: "the newest RHEL 9"},
		"arm, not in zone a":      {more: "    machineType: t2a-standard-2", want: "us-central1-b rhel-9-8-eus-arm64"},
		"hyperdisks only":         {more: "    machineType: n4-standard-2", want: "us-central1-a rhel-9-8-eus"},
		"with a GPU":              {options: sim.GCPOptions{Quotas: map[string]int{"CPUS_ALL_REGIONS": 2}}, more: "    machineType: g2-standard-4", want: "us-central1-a rhel-9-8-eus"},
		"cannot migrate":          {more: "    machineType: h4d-standard-2", want: "us-central1-a rhel-9-8-eus"},
		"beside a closed zone":    {edit: [2]string{sim.GCPRegion, "europe-west4"}, want: "europe-west4-a rhel-9-8-eus"},
		"a region with no zone a": {edit: [2]string{sim.GCPRegion, "europe-west1"}, want: "europe-west1-b rhel-9-8-eus"},
		"the user's family": {
			edit: [2]string{"4.22", "4.20"}, more: "node: {image: " + project + "/global/images/family/" + compute.CustomFamily + "}",
			want: "us-central1-a " + compute.CustomImage,
		},
		"a full zone": {
			options: sim.GCPOptions{NoCapacity: []string{"us-central1-a"}}, edit: [2]string{"4.22", "4.14"},
			want: "us-central1-b rhel-9-6-eus", warns: "no capacity for e2-standard-2 in us-central1-a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newGCPWorld(t, sim.Options{GCP: test.options})
			w.Edit(config, test.edit[0], test.edit[1])
			w.Configure(test.more)
			result := w.Create("cluster", "--timeout", "1m").OK(test.warns)
			equal(t, "warnings of the pair", strings.Count(result.Stderr, unsupported), min(1, len(test.warns)))
			equal(t, "the place and image", w.vm().Zone+" "+strings.TrimSuffix(path.Base(w.vm().Image), "-v20261210"), test.want)
			w.wantResources(wholeGCP)
			w.wantWrites(func() { w.Create("cluster").OK() })
		})
	}
}

func TestGCPWithNoCapacity(t *testing.T) {
	all := []string{"us-central1-a", "us-central1-b", "us-central1-c", "us-central1-f"}
	t.Run("in the chosen zone", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{GCP: sim.GCPOptions{NoCapacity: all[:1]}})
		w.Configure("    zone: us-central1-a")
		w.Create("cluster").Exits(4, "ZONE_RESOURCE_POOL_EXHAUSTED", "another platform.gcp.zone")
		w.Edit(config, "us-central1-a", "us-central1-c")
		w.Create("cluster").OK()
		equal(t, "the zone", w.vm().Zone, "us-central1-c")
	})
	t.Run("anywhere", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{GCP: sim.GCPOptions{NoCapacity: all}})
		w.Create("cluster").Exits(4, "no zone has capacity for e2-standard-2 (tried "+strings.Join(all, ", "))
		w.sim.Update(func(o *sim.Options) { o.GCP.NoCapacity = nil })
		w.Create("cluster").OK()
		w.wantResources(wholeGCP)
	})
}

func TestGCPWithNoZoneGoesWithoutDNS(t *testing.T) {
	w := newGCPWorld(t, sim.Options{})
	w.Edit(config, "baseDomain: "+sim.Zone, "baseDomain: nowhere.test")
	result := w.Create("cluster").OK("Cloud DNS has no zone for nowhere.test")
	result.OK("API:     https://" + w.vm().PublicIP + ":6443")
	equal(t, "the records", w.records(), "")
	w.wantWrites(func() { w.Create("cluster").OK() })
	w.sim.Update(func(o *sim.Options) { o.GCP.DisabledAPIs = []string{"dns.googleapis.com"} })
	w.Destroy().OK()
	w.wantResources(0)
}

func TestGCPUserdataIsOffline(t *testing.T) {
	w := newGCPWorld(t, sim.Options{})
	w.Create("userdata").OK(w.Path("userdata/startup-script.sh"))
	w.Run("graph", "--provider", "gcp").OK(`"admin-firewall"`, `"dns"`)
	equal(t, "calls", len(w.sim.Calls()), 0)
}

func TestGCPInternalClusterSaysHowToReachIt(t *testing.T) {
	w := newGCPWorld(t, sim.Options{})
	w.Configure("publish: Internal")
	w.Create("infrastructure").OK("That address is private")
	w.Create("cluster", "--timeout", "10s").Exits(5, "needs a way into the cluster's network")
}
