package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/sim"
)

func TestSafeChangesAreAppliedInPlace(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Configure("tags: {team: edge, 'a b': 'x=1'}")
	w.Create("cluster").OK()
	again := func() { w.Create("cluster").OK() }

	w.ec2("CreateTags", "ResourceId.1="+w.id("aws_vpc", "vpc"), "Tag.1.Key=theirs", "Tag.1.Value=kept")
	w.Edit(config, "{team: edge, 'a b': 'x=1'}", "{team: core}")
	again()
	for _, r := range w.sim.Resources() {
		if _, stale := r.Tags["a b"]; r.Record == nil && (stale || r.Tags["team"] != "core" || (r.Tags["theirs"] == "kept") != (r.Type == "aws_vpc")) {
			t.Errorf("%s has the tags %v", r.ID, r.Tags)
		}
	}

	w.Edit(config, "access:\n", "access:\n  apps: [192.0.2.0/24]\n  extraPorts: [5353/udp]\n")
	w.wantWrites(again, "AuthorizeSecurityGroupIngress", "RevokeSecurityGroupIngress", "deliver")
	rules := w.ec2("DescribeSecurityGroups", "GroupId.1="+w.id("aws_security_group", "security-group"))
	equal(t, "rules for the new range", strings.Count(rules, "192.0.2.0/24"), 3)
	equal(t, "the node knows the port", strings.Contains(string(w.vm().Node.State().Files["/etc/microshift-installer/settings"]), "5353/udp"), true)

	w.Edit(config, "username: "+sim.RHSMUsername, "org: '"+sim.RHSMOrg+"'")
	w.Edit(config, "password: "+sim.RHSMPassword, "activationKey: "+sim.RHSMActivationKey)
	w.wantWrites(again, "deliver")
	w.wantWrites(again)
}

func TestChangedLoginKeysGoToTheNode(t *testing.T) {
	w := newWorld(t, sim.Options{})
	keyOf := func(text string) string { return regexp.MustCompile(`ssh-ed25519 (\S+)`).FindStringSubmatch(text)[1] }
	first, second := keyOf(w.Read(config)), keyOf(w.NewCluster("other").Read(config))
	list := func() string { return string(w.vm().Node.State().Files["/etc/microshift-installer/login-keys"]) }
	w.Create("cluster").OK()
	equal(t, "the list before any change", list(), "")

	for _, change := range [][2]string{{first, second}, {second, first}} {
		w.Edit(config, change[0], change[1])
		w.wantWrites(func() { w.Create("cluster").OK() }, "deliver")
		equal(t, "the list", list(), fmt.Sprintf("cloud-user\n- %s\n- %s\n+ ssh-ed25519 %s\n", first, second, change[1]))
	}
	w.wantWrites(func() { w.Create("cluster").OK() })
}

func TestDNSCanBeAddedButNotDropped(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Configure("manageDNS: false")
	w.Create("cluster").OK()
	w.Edit(config, "manageDNS: false", "manageDNS: true")
	w.wantWrites(func() { w.Create("cluster").OK("https://api.demo.example.com:6443") }, "ChangeResourceRecordSets", "deliver")
	w.Edit(config, "manageDNS: true", "manageDNS: false")
	w.wantWrites(func() { w.Create("cluster").Exits(4, `manageDNS was "true"`) })
	w.Destroy().OK()
	w.wantResources(0)
}

func TestOtherChangesAreRefusedWithTheOldValue(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("cluster").OK()
	original := w.Read(config)
	for want, change := range map[string]func(){
		`metadata.name cannot change from "demo"`:                     func() { w.Edit(config, "name: demo", "name: other") },
		`baseDomain cannot change from "example.com"`:                 func() { w.Edit(config, sim.Zone, sim.OtherZone) },
		`platform.aws.region cannot change from "us-east-2"`:          func() { w.Edit(config, sim.Region, "us-east-1") },
		`ocpVersion cannot change from "4.22"`:                        func() { w.Edit(config, "4.22", "4.21") },
		`platform.aws.instanceType cannot change from "t2.medium"`:    func() { w.Configure("    instanceType: t3.large") },
		`platform.aws.zone cannot change from "us-east-2a"`:           func() { w.Configure("    zone: us-east-2b") },
		`network.vpcCIDR cannot change from "10.0.0.0/16"`:            func() { w.Configure("network: {vpcCIDR: 10.1.0.0/16}") },
		`network.privateSubnetCIDR cannot change from "10.0.16.0/20"`: func() { w.Configure("network: {privateSubnetCIDR: 10.0.32.0/20}") },
		`node.dataDiskGB cannot change from "20"`:                     func() { w.Configure("node: {dataDiskGB: 40}") },
		`node.user cannot change from "cloud-user"`:                   func() { w.Configure("node: {user: core}") },
		`node.image cannot change from "ami-`:                         func() { w.Configure("node: {image: ami-0123456789abcdef0}") },
	} {
		change()
		// The safe change beside it must wait too.
		w.Configure("tags: {new: tag}")
		w.wantWrites(func() { w.Create("cluster").Exits(4, want) })
		w.Write(config, original)
	}

	// What the config leaves out stays as it was built, whatever the default.
	w.Edit(config, `ocpVersion: "4.22"`, "")
	w.wantWrites(func() { w.Create("cluster").OK("MicroShift 4.22") })
}

func TestWhatIsNotCreatedYetCanChange(t *testing.T) {
	w := newWorld(t, sim.Options{Hook: refuse("RunInstances", "VcpuLimitExceeded")})
	w.Create("cluster").Exits(4, "VcpuLimitExceeded")
	w.sim.SetHook(nil)
	w.Edit(config, "4.22", "4.20")
	w.Configure("    instanceType: t3.large", "    zone: us-east-2b")
	w.Create("cluster").OK()
	w.wantResources(whole)
	equal(t, "the VM", fmt.Sprint(w.vm().InstanceType, w.vm().Zone, strings.Contains(string(w.vm().UserData), "version=4.20")), "t3.largeus-east-2btrue")
}

const userdata = "userdata/cloud-init.yaml"

func TestEditedUserdataIsWhatTheVMBootsWith(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("userdata").OK()
	w.Edit(userdata, "packages=firewalld", "packages=tmux firewalld")
	edited := w.Read(userdata)
	w.Create("cluster").OK("as you have edited it")
	equal(t, "the VM's userdata", string(w.vm().UserData), edited)
	equal(t, "the edit outlives the delivery", strings.Contains(string(w.vm().Node.State().Files["/etc/microshift-installer/settings"]), "tmux"), true)

	w.Write(userdata, edited+"timezone: UTC\n")
	w.wantWrites(func() { w.Create("cluster").Exits(4, "after the VM had booted") })
	w.Write(userdata, edited)
	w.Edit(config, "access:\n", "access:\n  extraPorts: [8080]\n")
	w.wantWrites(func() { w.Create("cluster").Exits(4, "comes from an edit") })

	w.Destroy().OK("which you may have edited")
	equal(t, "the edit after destroy", w.Read(userdata), edited)
	w.wantWrites(func() { w.Create("cluster").Exits(4, "move it away") })
}

func TestAnEditIsNeverDiscarded(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("userdata").OK()
	w.Edit(userdata, "NOPASSWD:", "")
	edited := w.Read(userdata)
	w.wantWrites(func() { w.Create("cluster").Exits(4, "needs sudo with NOPASSWD") })
	w.Edit(config, "4.22", "4.21")
	w.Create("userdata").Exits(1, "has changed too")
	equal(t, "the userdata", w.Read(userdata), edited)

	if err := os.Remove(w.Path(userdata)); err != nil {
		t.Fatal(err)
	}
	w.Create("cluster").OK()
	w.Edit("auth/kubeconfig", "namespace: default", "namespace: mine")
	w.Create("cluster").OK()
	equal(t, "the kubeconfig's edit", strings.Contains(w.Read("auth/kubeconfig"), "namespace: mine"), true)
}
