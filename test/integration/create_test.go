//go:build integration

package integration

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/moto"
)

func TestCreateInfrastructure(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	// The image list has an older build of 9.2 and a newer beta of 9.6, which must both lose.
	for _, want := range []struct{ name, version, instanceType, image string }{
		{"old-x86", "4.14", "t2.medium", "ami-0a92000000000002a"},
		{"old-arm", "4.14", "t4g.medium", "ami-0a92000000000003a"},
		{"mid-x86", "4.18", "t3.medium", "ami-0a94000000000001a"},
		{"new-x86", "4.20", "m5.large", "ami-0a96000000000001a"},
		{"new-arm", "4.20", "m6g.large", "ami-0a96000000000002a"},
	} {
		t.Run(want.name, func(t *testing.T) {
			c := a.newCluster(t, want.name, want.version, "    instanceType: "+want.instanceType)
			c.Create("infrastructure").OK()
			o := a.owned(t, c)
			equal(t, "the instance", row(o.instance, "instanceState/name", "instanceType", "imageId"), "running "+want.instanceType+" "+want.image)
			checkMachine(t, a, c, o)
			checkNetwork(t, o)
			checkRecords(t, a, want.name+"."+moto.Zone, infraID(t, c), o.address.Get("publicIp"))
		})
	}
}

func checkMachine(t *testing.T, a account, c *harness.Cluster, o owned) {
	id := o.instance.Get("instanceId")
	equal(t, "the metadata service", rows(o.instance.All("metadataOptions"), "httpEndpoint", "httpTokens", "httpPutResponseHopLimit"),
		[]string{"enabled required 1"})
	equal(t, "the disks", rows(o.volumes, "attachmentSet/item/device", "size", "volumeType", "encrypted", "attachmentSet/item/instanceId"),
		[]string{"/dev/sda1 30 gp3 true " + id, "/dev/sdf 20 gp3 true " + id})
	equal(t, "disks that end with the instance", o.instance.Get("blockDeviceMapping/item/ebs/deleteOnTermination"), "true,true")
	equal(t, "the address's instance", o.address.Get("instanceId"), id)
	equal(t, "the instance's groups", o.instance.Get("groupSet/item/groupId"), o.group.Get("groupId"))

	userdata, err := base64.StdEncoding.DecodeString(a.EC2("DescribeInstanceAttribute", "InstanceId="+id, "Attribute=userData").Get("userData/value"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "the userdata", string(userdata), c.Read(userdataFile))
}

func checkNetwork(t *testing.T, o owned) {
	vpc, subnet := o.vpc.Get("vpcId"), o.instance.Get("subnetId")
	equal(t, "the VPC", o.vpc.Get("cidrBlock"), "10.0.0.0/16")
	equal(t, "the subnets", rows(o.subnets, "cidrBlock", "vpcId"), []string{"10.0.0.0/20 " + vpc, "10.0.16.0/20 " + vpc})
	equal(t, "the public subnet is the instance's", rows(o.subnets, "cidrBlock", "subnetId")[0], "10.0.0.0/20 "+subnet)
	equal(t, "the gateway's VPC", o.gateway.Get("attachmentSet/item/vpcId"), vpc)
	equal(t, "the routed subnets", o.routeTable.Get("associationSet/item/subnetId"), subnet)
	equal(t, "the routes", rows(o.routeTable.All("routeSet/item"), "destinationCidrBlock", "gatewayId"),
		[]string{"0.0.0.0/0 " + o.gateway.Get("internetGatewayId"), "10.0.0.0/16 local"})
	equal(t, "the rules", o.rules(),
		[]string{"tcp 22 22 203.0.113.10/32", "tcp 443 443 0.0.0.0/0", "tcp 6443 6443 203.0.113.10/32", "tcp 80 80 0.0.0.0/0"})
}

func checkRecords(t *testing.T, a account, domain, infraID, address string) {
	const values = "ResourceRecords/ResourceRecord/Value"
	records := slices.DeleteFunc(a.Records(), func(r *moto.Node) bool { return !strings.HasSuffix("."+r.Get("Name"), "."+domain+".") })
	equal(t, "the records", rows(records, "Type", "Name"),
		[]string{"A *.apps." + domain + ".", "A api." + domain + ".", "A " + domain + ".", "TXT _microshift-installer." + domain + "."})
	for _, record := range records {
		if record.Get("Type") == "A" {
			equal(t, record.Get("Name"), record.Get(values), address)
		} else if !strings.Contains(record.Get(values), `"infra-id=`+infraID+`"`) {
			t.Errorf("the claim does not name %s: %s", infraID, record)
		}
	}
}

func TestCreateInfrastructureAgain(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	c := a.newCluster(t, "demo", "4.20", "tags:", "  team: edge", "  stage: trial")
	c.Create("infrastructure").OK()
	if first := a.writes(t); !slices.Contains(first, "RunInstances") || !slices.Contains(first, "ChangeResourceRecordSets") {
		t.Fatalf("the proxy missed writes of the first run: %v", first)
	}
	instance := a.owned(t, c).instance.Get("instanceId")

	c.Create("infrastructure").OK()
	equal(t, "the writes of a second run", a.writes(t), nil)

	c.Edit(harness.ConfigFile, "  team: edge\n  stage: trial", "  team: core")
	c.Edit(harness.ConfigFile, "admin: [203.0.113.10/32]", "admin: [198.51.100.0/24]\n  apps: [192.0.2.0/24]\n  extraPorts: [5000-5010/udp]")
	c.Create("infrastructure").OK()
	equal(t, "the writes of a changed config", a.writes(t),
		[]string{"AuthorizeSecurityGroupIngress", "CreateTags", "DeleteTags", "RevokeSecurityGroupIngress"})
	o := a.owned(t, c)
	equal(t, "the instance", o.instance.Get("instanceId"), instance)
	equal(t, "the rules", o.rules(), []string{
		"tcp 22 22 198.51.100.0/24", "tcp 443 443 192.0.2.0/24", "tcp 6443 6443 198.51.100.0/24", "tcp 80 80 192.0.2.0/24", "udp 5000 5010 192.0.2.0/24",
	})
	for _, resource := range o.all() {
		tags := resource.Tags()
		if _, stale := tags["stage"]; stale || tags["team"] != "core" {
			t.Errorf("want team=core and no stage: %v", tags)
		}
	}

	c.Create("infrastructure").OK()
	equal(t, "the writes once the change is made", a.writes(t), nil)
}

func TestAFirewallThatHasNoEffectIsMentioned(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	c := a.newCluster(t, "demo", "4.20")
	if first := c.Create("infrastructure").OK(); strings.Contains(first.Stderr, "lets nothing out") {
		t.Errorf("a new group draws a warning\n%s", first)
	}
	o := a.owned(t, c)
	group := o.group.Get("groupId")
	other := a.EC2("CreateSecurityGroup", "VpcId="+o.vpc.Get("vpcId"), "GroupName=other", "GroupDescription=other").Get("groupId")
	a.EC2("ModifyInstanceAttribute", "InstanceId="+o.instance.Get("instanceId"), "GroupId.1="+other)
	a.EC2("RevokeSecurityGroupEgress", "GroupId="+group, "IpPermissions.1.IpProtocol=-1", "IpPermissions.1.IpRanges.1.CidrIp=0.0.0.0/0")
	c.Create("infrastructure").OK(group+" lets nothing out", "taken out of its security group "+group)
}
