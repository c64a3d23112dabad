package installconfig

import (
	"fmt"
	"net/netip"
)

const gcpMaxSources = 5000

func (l *loader) checkGCPNetwork() {
	c := l.config
	l.checkGCPSubnet(publicField, c.Network.PublicSubnetCIDR)
	l.checkGCPSubnet(privateField, c.Network.PrivateSubnetCIDR)
	l.checkGCPSources("access.admin", c.Access.Admin)
	l.checkGCPSources("access.apps", c.Access.Apps)
}

// checkGCPSubnet adds to checkReserved what cloud.google.com/vpc/docs/subnets prohibits.
func (l *loader) checkGCPSubnet(path string, subnet netip.Prefix) {
	if !l.sound(vpcField) {
		return
	}
	if !l.config.Given(path) {
		path = vpcField // The subnet was carved from it.
	}
	const fix = "choose a range inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16"
	for _, cidr := range []string{"199.36.153.4/30", "199.36.153.8/30"} {
		if subnet.Overlaps(netip.MustParsePrefix(cidr)) {
			l.fail(path, fmt.Sprintf("the subnet %s overlaps %s, which GCP keeps for its APIs", subnet, cidr), fix)
		}
	}
	for _, cidr := range []string{
		"172.16.0.0/12", "192.168.0.0/16", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24",
	} {
		if special := netip.MustParsePrefix(cidr); subnet.Overlaps(special) && subnet.Bits() < special.Bits() {
			l.fail(path, fmt.Sprintf("the subnet %s spans both %s and public addresses, which GCP refuses", subnet, cidr), fix)
		}
	}
}

func (l *loader) checkGCPSources(path string, sources []netip.Prefix) {
	if len(sources) > gcpMaxSources {
		l.fail(path, fmt.Sprintf("there are %d sources, and a GCP firewall rule takes %d", len(sources), gcpMaxSources), "merge them into wider CIDRs")
	}
}
