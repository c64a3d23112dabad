//go:build integration

package integration

import (
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/moto"
)

func TestDestroyLeavesTheAccountAsItWas(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	before := a.Snapshot()
	for _, instanceType := range []string{"t3.medium", "t4g.medium"} {
		c := a.newCluster(t, "demo", "4.20", "    instanceType: "+instanceType, "tags:", "  team: edge")
		c.Create("infrastructure").OK()
		o := a.owned(t, c)
		// moto answers at once, so a stuck destroy need not run until the harness ends it.
		c.Destroy("--timeout", "1m").OK()

		after := a.Snapshot()
		if diff := before.Diff(withoutRemains(after, o)); len(diff) > 0 {
			t.Fatalf("with %s, the account has changed:\n%s", instanceType, strings.Join(diff, "\n"))
		}
		before = a.Snapshot()
	}
}

// withoutRemains drops what moto goes on listing of a destroyed cluster, though the installer has done all that AWS needs.
// Each entry is matched by the cluster's own IDs, so nothing of the neighbour's is excused.
func withoutRemains(snapshot moto.Snapshot, o owned) moto.Snapshot {
	drop := func(action string, remains func(*moto.Node) bool) {
		snapshot[action] = slices.DeleteFunc(snapshot[action], remains)
	}
	instance := o.instance.Get("instanceId")

	// AWS too lists a terminated instance, for about an hour.
	drop("DescribeInstances", func(n *moto.Node) bool { return row(n, "instanceId", "instanceState/name") == instance+" terminated" })
	// AWS deletes the interface that a launch makes. moto keeps it, attached to the terminated instance.
	drop("DescribeNetworkInterfaces", func(n *moto.Node) bool { return n.Get("attachment/instanceId") == instance })
	// AWS deletes a VPC's default ACL with it. moto does not.
	drop("DescribeNetworkAcls", func(n *moto.Node) bool { return row(n, "vpcId", "default") == o.vpc.Get("vpcId")+" true" })

	// moto keeps tags in a table of their own, which deleting a resource does not touch.
	ids := slices.Concat(rows(o.subnets, "subnetId"), rows(o.volumes, "volumeId"), []string{
		instance, o.vpc.Get("vpcId"), o.gateway.Get("internetGatewayId"), o.routeTable.Get("routeTableId"),
		o.group.Get("groupId"), o.address.Get("allocationId"), o.instance.Get("networkInterfaceSet/item/networkInterfaceId"),
	})
	drop("DescribeTags", func(n *moto.Node) bool { return slices.Contains(ids, n.Get("resourceId")) })
	return snapshot
}
