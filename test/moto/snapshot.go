//go:build integration

package moto

import (
	"net/http"
	"slices"
)

// Snapshot is everything that moto says of the account, item by item, under the call that lists it.
type Snapshot map[string][]*Node

// Snapshot also lists types that the installer does not make, in case it starts to.
func (s *Server) Snapshot() Snapshot {
	s.t.Helper()
	all := Snapshot{
		"ListHostedZones":        s.route53(http.MethodGet, "/hostedzone", "").All("HostedZones/HostedZone"),
		"ListResourceRecordSets": s.Records(),
		"DescribeInstances":      s.EC2("DescribeInstances").All("reservationSet/item/instancesSet/item"),
	}
	for action, set := range map[string]string{
		"DescribeAddresses":          "addressesSet",
		"DescribeDhcpOptions":        "dhcpOptionsSet",
		"DescribeImages":             "imagesSet",
		"DescribeInternetGateways":   "internetGatewaySet",
		"DescribeKeyPairs":           "keySet",
		"DescribeLaunchTemplates":    "launchTemplates",
		"DescribeNatGateways":        "natGatewaySet",
		"DescribeNetworkAcls":        "networkAclSet",
		"DescribeNetworkInterfaces":  "networkInterfaceSet",
		"DescribeRouteTables":        "routeTableSet",
		"DescribeSecurityGroupRules": "securityGroupRuleSet",
		"DescribeSecurityGroups":     "securityGroupInfo",
		"DescribeSnapshots":          "snapshotSet",
		"DescribeSubnets":            "subnetSet",
		"DescribeTags":               "tagSet",
		"DescribeVolumes":            "volumeSet",
		"DescribeVpcEndpoints":       "vpcEndpointSet",
		"DescribeVpcs":               "vpcSet",
	} {
		reply := s.EC2(action)
		if len(reply.All(set)) != 1 {
			s.t.Fatalf("%s has no %s, so the snapshot would be blind to it: %s", action, set, reply)
		}
		all[action] = reply.All(set + "/item")
	}
	return all
}

// Diff lists the items that are gone ("-") or new ("+") in a later snapshot. A changed one is both.
func (s Snapshot) Diff(later Snapshot) []string {
	counts := map[string]int{}
	for action, items := range s {
		for _, item := range items {
			counts[action+" "+item.String()]--
		}
	}
	for action, items := range later {
		for _, item := range items {
			counts[action+" "+item.String()]++
		}
	}
	var lines []string
	for item, count := range counts {
		if count < 0 {
			lines = append(lines, "- "+item)
		} else if count > 0 {
			lines = append(lines, "+ "+item)
		}
	}
	slices.Sort(lines)
	return lines
}
