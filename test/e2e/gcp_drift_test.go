package e2e

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

func TestGCPRepairsWhatIsOurs(t *testing.T) {
	for name, test := range map[string]struct {
		damage func(gcpWorld)
		want   []string
	}{
		"VM stopped":     {func(w gcpWorld) { w.do("POST", w.vm().Path+"/stop", "") }, []string{"instances.start"}},
		"VM suspended":   {func(w gcpWorld) { w.do("POST", w.vm().Path+"/suspend", "") }, []string{"instances.resume"}},
		"rule deleted":   {func(w gcpWorld) { w.do("DELETE", w.path("admin"), "") }, []string{"firewalls.insert"}},
		"rule disabled":  {func(w gcpWorld) { w.patchRule("admin", `"disabled": true`) }, []string{"firewalls.patch"}},
		"rule widened":   {func(w gcpWorld) { w.patchRule("admin", `"sourceRanges": ["0.0.0.0/0"]`) }, []string{"firewalls.patch"}},
		"port added":     {func(w gcpWorld) { w.patchRule("apps", `"allowed": [{"IPProtocol": "tcp"}]`) }, []string{"firewalls.patch"}},
		"subnet deleted": {func(w gcpWorld) { w.do("DELETE", w.path("private"), "") }, []string{"subnetworks.insert"}},
		"record removed": {func(w gcpWorld) { w.change("deletions", "*.apps.demo.example.com", w.vm().PublicIP) }, []string{"changes.create"}},
		"tag removed": {func(w gcpWorld) {
			w.do("POST", w.vm().Path+"/setTags", `{"items": ["theirs"], "fingerprint": %q}`, w.get(w.vm().Path).Tags.Fingerprint)
		}, []string{"instances.setTags"}},
		"address swapped": {func(w gcpWorld) {
			w.detachAddress()
			w.do("POST", w.vm().Path+"/addAccessConfig?networkInterface=nic0", `{"name": "theirs"}`)
		}, []string{"instances.addAccessConfig", "instances.deleteAccessConfig"}},
		"address released": {func(w gcpWorld) {
			w.detachAddress()
			w.do("DELETE", w.path("address"), "")
		}, []string{"addresses.insert", "addresses.setLabels", "changes.create", "deliver", "instances.addAccessConfig"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newGCPWorld(t, sim.Options{})
			w.Create("cluster").OK()
			test.damage(w)
			w.wantWrites(func() { w.Create("cluster").OK() }, test.want...)
			w.wantResources(wholeGCP)
			equal(t, "records at the address", strings.Count(w.records(), "="+w.vm().PublicIP), 3)
			w.wantWrites(func() { w.Create("cluster").OK() })
		})
	}
}

// The new VM has the old one's name, and so its ID, but another host key and type.
func TestGCPLostVMTakesRecreate(t *testing.T) {
	for name, killed := range map[string]bool{"in one run": false, "with a kill": true} {
		t.Run(name, func(t *testing.T) {
			w := newGCPWorld(t, sim.Options{})
			w.Create("cluster").OK()
			lost := w.vm()
			w.do("DELETE", lost.Path, "")
			w.wantWrites(func() { w.Create("cluster").Exits(4, "would not have the cluster's data", "--recreate") })
			w.Configure("    machineType: e2-standard-4")
			if killed {
				w.signalAfter("instances.insert", "create cluster", (*harness.Process).Kill, "--recreate")
				w.Create("cluster").OK()
			} else {
				w.Create("cluster", "--recreate").OK()
			}
			equal(t, "the VM", w.vm().Path+" "+w.vm().MachineType+" "+w.vm().PublicIP, lost.Path+" e2-standard-4 "+lost.PublicIP)
			equal(t, "the same disk name", w.vm().Disks[0].Name == lost.Disks[0].Name, false)
			w.wantResources(wholeGCP)
		})
	}
}

func TestGCPConfigChanges(t *testing.T) {
	w := newGCPWorld(t, sim.Options{})
	w.Configure("tags: {team: edge, stage: test}")
	w.Create("infrastructure").OK()
	vm := w.get(w.vm().Path)
	w.do("POST", w.vm().Path+"/setLabels", `{"labels": {"stage": "test", "theirs": "kept"}, "labelFingerprint": %q}`, vm.LabelFingerprint)
	w.Edit(config, "team: edge, stage: test", "team: core")
	w.wantWrites(func() { w.Create("infrastructure").OK() }, "addresses.setLabels", "disks.setLabels", "disks.setLabels", "instances.setLabels")
	labels := w.vm().Labels
	equal(t, "the labels", fmt.Sprint(labels["team"], "/", labels["stage"], "/", labels["theirs"], "/", labels["microshift-installer-cluster"]), "core//kept/demo")

	apps := func(access string) string {
		w.Edit(config, "access:\n", "access:\n"+access)
		w.wantWrites(func() { w.Create("infrastructure").OK() }, "firewalls.patch")
		w.wantWrites(func() { w.Create("infrastructure").OK() })
		w.Edit(config, access, "")
		rule := w.get(w.path("apps"))
		return fmt.Sprint(rule.Disabled, rule.SourceRanges, rule.Allowed)
	}
	equal(t, "with no sources", apps("  apps: []\n"), "true [192.0.2.0/32] [{tcp [443 80]}]")
	equal(t, "with more ports", apps("  apps: [198.51.100.0/24]\n  extraPorts: [5353/udp, 30000-32767]\n"),
		"false [198.51.100.0/24] [{tcp [30000-32767 443 80]} {udp [5353]}]")

	before := w.Read(config)
	for field, change := range map[string][2]string{
		"platform.gcp.project":        {sim.Project, sim.OtherProject},
		"platform.gcp.zone":           {"gcp:\n", "gcp:\n    zone: us-central1-b\n"},
		"platform.gcp.machineType":    {"gcp:\n", "gcp:\n    machineType: e2-standard-4\n"},
		"platform.gcp.bootDiskSizeGB": {"gcp:\n", "gcp:\n    bootDiskSizeGB: 50\n"},
		"node.rootDiskGB":             {"access:", "node: {rootDiskGB: 50}\naccess:"},
		"cloudProvider":               {"cloudProvider: gcp", "cloudProvider: aws"},
		"network.vpcCIDR":             {"access:", "network: {vpcCIDR: 10.1.0.0/16}\naccess:"},
		"publish":                     {"access:", "publish: Internal\naccess:"},
	} {
		w.Edit(config, change[0], change[1])
		w.wantWrites(func() { w.Create("infrastructure").Exits(4, field+" cannot change from") })
		w.Write(config, before)
	}
}

func TestGCPNamesWhatIsNotOurs(t *testing.T) {
	t.Run("a rule and a copy of the VM in the network", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{})
		w.Create("infrastructure").OK()
		ours := w.vm()
		clone := w.launch(ours.Name+"-copy", ours.Description, "")
		w.do("POST", project+"/global/firewalls", `{"name": "theirs", "network": %q, "sourceRanges": ["10.0.0.0/8"], "allowed": [{"IPProtocol": "icmp"}]}`, w.path("network"))
		w.wantWrites(func() { w.Create("infrastructure").OK() })
		w.Destroy().Exits(4, clone, "this cluster does not own that")
		w.do("DELETE", clone, "")
		w.Destroy().Exits(4, "global/firewalls/theirs", "this cluster does not own that")
		w.wantResources(2)
		w.do("DELETE", project+"/global/firewalls/theirs", "")
		w.Destroy().OK()
		w.wantResources(0)
	})
	t.Run("the address on another VM", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{})
		w.Create("infrastructure").OK()
		ip := w.vm().PublicIP
		w.detachAddress()
		w.launch("theirs", "", fmt.Sprintf(`, "accessConfigs": [{"natIP": %q}]`, ip))
		w.wantWrites(func() { w.Create("infrastructure").Exits(4, ip+" is in use by", "instances/theirs") })
		w.Destroy().Exits(4, "instances/theirs")
	})
	t.Run("a rule without its mark", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{})
		w.Create("infrastructure").OK()
		w.patchRule("apps", `"description": "edited"`)
		w.wantWrites(func() { w.Create("infrastructure").Exits(4, w.path("apps")+" has lost the mark") })
		w.Destroy().Exits(4, "has lost the mark")
	})
	t.Run("a network of our name", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{})
		var made struct{ InfraID string }
		w.Create("userdata", "-o", "json").OK().Decode(&made)
		w.do("POST", project+"/global/networks", `{"name": "%s-network", "autoCreateSubnetworks": false}`, made.InfraID)
		w.Create("infrastructure").Exits(4, "exists without the mark of cluster "+made.InfraID)
		w.Destroy().OK()
		w.wantResources(1)
		equal(t, "what is left", path.Base(w.path("network")), made.InfraID+"-network")
	})
	t.Run("a protected VM", func(t *testing.T) {
		w := newGCPWorld(t, sim.Options{})
		w.Create("infrastructure").OK()
		w.do("POST", w.vm().Path+"/setDeletionProtection?deletionProtection=true", "")
		w.Destroy().Exits(4, "--no-deletion-protection")
	})
}
