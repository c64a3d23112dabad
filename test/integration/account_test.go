//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/moto"
)

// account is a moto that already holds someone else's machine, network and records, under a name like ours.
type account struct {
	*moto.Server
	*moto.Proxy
}

func newAccount(t *testing.T) account {
	server := moto.Start(t)
	server.Populate("demo", 1)
	return account{server, server.Proxy(moto.Delays{})}
}

func (a account) newCluster(t *testing.T, name, version string, config ...string) *harness.Cluster {
	c := moto.Configure(harness.NewUser(t, a.Env()...).NewCluster(name), version)
	c.Configure(config...)
	return c
}

// writes names the writes since the last look, sorted and without repeats.
func (a account) writes(t *testing.T) []string {
	t.Helper()
	calls := a.Take()
	if len(calls) == 0 {
		t.Fatal("the installer made no call at all")
	}
	var actions []string
	for _, call := range calls {
		if call.Write() {
			actions = append(actions, call.Action)
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// owned is what the account holds with a cluster's tag.
type owned struct {
	vpc, gateway, routeTable, group, address, instance *moto.Node
	subnets, volumes                                   []*moto.Node
}

// owned goes by the tag and not by the state file, which is only the installer's word.
func (a account) owned(t *testing.T, c *harness.Cluster) owned {
	t.Helper()
	snapshot, tag := a.Snapshot(), "kubernetes.io/cluster/"+infraID(t, c)
	find := func(action string, want int) []*moto.Node {
		t.Helper()
		found := slices.DeleteFunc(snapshot[action], func(n *moto.Node) bool { return n.Tags()[tag] != "owned" })
		if len(found) != want {
			t.Fatalf("%s lists %d with %s, want %d: %v", action, len(found), tag, want, found)
		}
		return found
	}
	return owned{
		vpc: find("DescribeVpcs", 1)[0], gateway: find("DescribeInternetGateways", 1)[0], routeTable: find("DescribeRouteTables", 1)[0],
		group: find("DescribeSecurityGroups", 1)[0], address: find("DescribeAddresses", 1)[0], instance: find("DescribeInstances", 1)[0],
		subnets: find("DescribeSubnets", 2), volumes: find("DescribeVolumes", 2),
	}
}

// all lacks the network interface, because moto drops the tags that a launch gives it.
func (o owned) all() []*moto.Node {
	return slices.Concat([]*moto.Node{o.vpc, o.gateway, o.routeTable, o.group, o.address, o.instance}, o.subnets, o.volumes)
}

func (o owned) rules() []string {
	var rules []string
	for _, permission := range o.group.All("ipPermissions/item") {
		for _, source := range permission.All("ipRanges/item/cidrIp") {
			rules = append(rules, fmt.Sprint(row(permission, "ipProtocol", "fromPort", "toPort"), " ", source.Text))
		}
	}
	slices.Sort(rules)
	return rules
}

func infraID(t *testing.T, c *harness.Cluster) string {
	t.Helper()
	var metadata struct{ InfraID string }
	if err := json.Unmarshal([]byte(c.Read("metadata.json")), &metadata); err != nil {
		t.Fatal(err)
	}
	return metadata.InfraID
}

// row spells some fields of an item.
func row(item *moto.Node, first string, more ...string) string {
	text := item.Get(first)
	for _, path := range more {
		text += " " + item.Get(path)
	}
	return text
}

// rows is the sorted row of each item.
func rows(items []*moto.Node, first string, more ...string) []string {
	var lines []string
	for _, item := range items {
		lines = append(lines, row(item, first, more...))
	}
	slices.Sort(lines)
	return lines
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
