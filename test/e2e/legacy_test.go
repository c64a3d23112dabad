package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/sim"
)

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
