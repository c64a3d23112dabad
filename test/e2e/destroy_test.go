package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

func TestDestroyChecksTheAccount(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("infrastructure").OK()
	before := w.Read(state)
	w.Env = append(w.Env, "AWS_ACCESS_KEY_ID="+sim.OtherAccessKey)
	w.wantWrites(func() {
		w.Destroy().Exits(4, "is in account "+sim.Account, "are for "+sim.OtherAccount)
		w.Create("cluster").Exits(4, "is in account "+sim.Account)
	})
	equal(t, "the state", w.Read(state), before)
}

func TestDestroyNeedsNoConfigAndHasADryRun(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("cluster").OK()
	w.Write(config, "{{ not YAML")
	before := w.Read(state)
	w.wantWrites(func() {
		w.Destroy("--dry-run").OK("Would delete aws_instance "+w.vm().ID, "Would delete aws_route53_record", "nothing was deleted")
		w.Destroy("--name", "other").Exits(2, "is demo, not other")
	})
	equal(t, "the state", w.Read(state), before)
	vpc := w.id("aws_vpc", "vpc")
	w.Destroy().OK("Deleted aws_vpc "+vpc, "subscription: unregistered", "a fresh search of account "+sim.Account)
	w.wantResources(0)
}

func TestDestroyGoesOnWhenTheNodeDoesNotAnswer(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("cluster").OK()
	w.ec2("StopInstances", "InstanceId.1="+w.vm().ID)
	w.Destroy().OK("could not be unregistered")
	w.wantResources(0)
}

func TestDestroyKeepsTheAddressWhileItsRecordsRemain(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("infrastructure").OK()
	w.sim.SetHook(refuse("ChangeResourceRecordSets", "AccessDenied"))
	w.Destroy().Exits(4, "grant route53:ChangeResourceRecordSets")
	w.id("aws_eip", "address")
	w.wantResources(1 + 4)
}

func TestDestroyWithOnlyTheConfig(t *testing.T) {
	w := newWorld(t, sim.Options{})
	bare := w.NewCluster("demo")
	// Only the name, the domain and the place matter.
	bare.Edit(config, "pullSecret: ", "pullSecret: broken ")
	bare.Destroy().OK("account "+sim.Account+" in us-east-2", "a cluster named demo.example.com")

	w.Create("cluster").OK()
	w.wantWrites(func() {
		bare.Destroy().Exits(2, "aws_instance "+w.vm().ID, "pass --yes")
		bare.Destroy("--dry-run").OK("Would delete aws_eip")
		bare.Edit(config, "region:", "regoin:")
		bare.Destroy("--yes").Exits(3, "did you mean region")
	})
	bare.Edit(config, "regoin:", "region:")
	bare.Destroy("--yes").OK("could not be unregistered")
	w.wantResources(0)
}

func TestDestroyByName(t *testing.T) {
	w := newWorld(t, sim.Options{})
	other := w.NewCluster("demo")
	other.Edit(config, sim.Zone, sim.OtherZone)
	var first, second struct{ InfraID string }
	w.Create("infrastructure", "-o", "json").OK().Decode(&first)
	other.Create("infrastructure", "-o", "json").OK().Decode(&second)
	search := func(name string, flags ...string) harness.Result {
		return w.Run(append([]string{"destroy", "cluster", "--name", name, "--provider", "aws", "--region", sim.Region, "--yes"}, flags...)...)
	}
	w.wantWrites(func() {
		search("demo").Exits(2, first.InfraID, second.InfraID, "--infra-id")
		search("dem*").Exits(2, "no wildcard")
		search("dem").OK("found nothing of a cluster named dem.")
		search("").Exits(2, "needs --name")
		w.Run("destroy", "cluster", "--name", "demo", "--provider", "aws").Exits(2, "region")
	})
	search("demo", "--infra-id", first.InfraID).OK("Deleted aws_route53_record")
	w.wantResources(whole)
	equal(t, "the other's records", strings.Count(w.records(), sim.OtherZone), 3)
	search("Demo", "--base-domain", sim.OtherZone+".").OK(second.InfraID)
	w.wantResources(0)
}

func TestDestroyOfAMissingOrEmptyDirectory(t *testing.T) {
	w := newWorld(t, sim.Options{})
	empty := t.TempDir()
	for _, dir := range []string{empty, filepath.Join(empty, "absent")} {
		w.Run("destroy", "cluster", "--dir", dir).Exits(1, dir)
		w.Run("destroy", "cluster", "--dir", dir, "--ignore-not-found").OK()
	}
	if entries, _ := os.ReadDir(empty); len(entries) > 0 {
		t.Errorf("it made %v", entries)
	}
}

func TestDamagedStateGivesTheCommandThatDestroysByName(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("infrastructure").OK()
	damaged := w.Read(state)[:500]
	w.Write(state, damaged)
	w.Create("cluster").Exits(1, "is damaged", "--infra-id demo-")
	w.follow(w.Destroy().Exits(1, "is damaged"), "destroy the cluster without it:", "--yes").OK()
	w.wantResources(0)
	equal(t, "the state", w.Read(state), damaged)
}

type legacyEntry struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Provider string `json:"provider"`
	ID       string `json:"id"`
}

func writeLegacy(w world, entries ...legacyEntry) {
	raw, _ := json.Marshal(map[string][]legacyEntry{"resources": entries})
	w.Write(state, string(raw))
}

func TestLegacyState(t *testing.T) {
	w := newWorld(t, sim.Options{})
	neighbour := w.NewCluster("neighbour")
	neighbour.Create("infrastructure").OK()
	marked := w.vm()

	vpc := made("vpcId", w.ec2("CreateVpc", "CidrBlock=10.9.0.0/16"))
	unlisted := made("vpcId", w.ec2("CreateVpc", "CidrBlock=10.8.0.0/16"))
	subnet := made("subnetId", w.ec2("CreateSubnet", "VpcId="+vpc, "CidrBlock=10.9.0.0/24", "AvailabilityZone=us-east-2a"))
	gateway := made("internetGatewayId", w.ec2("CreateInternetGateway"))
	w.ec2("AttachInternetGateway", "InternetGatewayId="+gateway, "VpcId="+vpc)
	instance := made("instanceId", w.ec2("RunInstances", "ImageId="+marked.ImageID, "InstanceType=t3.medium", "SubnetId="+subnet, "MinCount=1", "MaxCount=1"))
	w.record("CREATE", "demo.example.com", "192.0.2.7")
	w.record("CREATE", "*.apps.demo.example.com", "192.0.2.7")
	entries := []legacyEntry{
		{"vpc", "aws_vpc", "aws", vpc}, {"subnet", "aws_subnet", "aws", subnet}, {"gateway", "aws_internet_gateway", "aws", gateway},
		{"microshift_node", "aws_instance", "aws", instance},
		{"dns", "aws_route53_record", "aws", w.zone() + "_demo.example.com_A"}, {"apps", "aws_route53_record", "aws", "*.apps.demo.example.com"},
		{"long gone", "aws_eip", "aws", "eipalloc-00000000000000000"}, {"wildcard", "aws_vpc", "aws", "vpc-*"},
		{"taken over", "aws_instance", "aws", marked.ID}, {"claimed", "aws_route53_record", "aws", "api.neighbour.example.com"},
	}
	writeLegacy(w, entries...)
	listed := w.Read(state)

	// Under other credentials nothing is found, and the only list of these IDs must survive that.
	stranger := *w.User
	stranger.Env = append(stranger.Env[:len(stranger.Env):len(stranger.Env)], "AWS_ACCESS_KEY_ID="+sim.OtherAccessKey)
	w.wantWrites(func() {
		stranger.Run(w.Args("destroy cluster")...).OK("it is kept")
		w.Destroy("--dry-run").OK("Would delete aws_instance " + instance)
	})
	equal(t, "the state", w.Read(state), listed)

	writeLegacy(w, append(entries, legacyEntry{"bucket", "aws_s3_bucket", "aws", "mine"})...)
	w.Destroy().Exits(4, `"aws_s3_bucket"`, "left aws_instance "+marked.ID+" alone")
	w.wantResources(whole + 1)
	equal(t, "the state still lists the bucket", strings.Contains(w.Read(state), "aws_s3_bucket"), true)

	writeLegacy(w, legacyEntry{"vpc", "aws_vpc", "aws", unlisted})
	w.Destroy().OK(fmt.Sprint("Deleted aws_vpc ", unlisted))
	w.wantResources(whole)
	w.Create("infrastructure").OK()
}
