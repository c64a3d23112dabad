package ec2

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

const anyProtocol = "-1"

type traffic struct {
	protocol string
	from, to int
}

func allTraffic() traffic { return traffic{protocol: anyProtocol} }

// rule admits traffic from one source: a range or a group.
type rule struct {
	traffic
	cidr        netip.Prefix
	group       string
	description string
}

// same ignores the description, as EC2 does.
func (x rule) same(other rule) bool {
	return x.traffic == other.traffic && x.cidr == other.cidr && x.group == other.group
}

func (x rule) String() string {
	return fmt.Sprintf("peer: %s, %s, from port: %d, to port: %d, ALLOW", cmp.Or(x.group, x.cidr.String()), x.protocol, x.from, x.to)
}

// permission is the wire's form: all sources of one kind of traffic together.
type permission struct {
	Protocol string   `xml:"ipProtocol"`
	From     *int     `xml:"fromPort"`
	To       *int     `xml:"toPort"`
	IPv4     []source `xml:"ipRanges>item"`
	IPv6     []source `xml:"ipv6Ranges>item"`
	Groups   []source `xml:"groups>item"`
}

type source struct {
	IPv4        string `xml:"cidrIp,omitempty"`
	IPv6        string `xml:"cidrIpv6,omitempty"`
	Group       string `xml:"groupId,omitempty"`
	Description string `xml:"description,omitempty"`
}

func permissions(rules []rule) []permission {
	var all []permission
	index := map[traffic]int{}
	for _, x := range rules {
		if _, ok := index[x.traffic]; !ok {
			index[x.traffic] = len(all)
			all = append(all, permission{Protocol: x.protocol})
		}
		p := &all[index[x.traffic]]
		if x.protocol != anyProtocol {
			p.From, p.To = &x.from, &x.to
		}
		switch {
		case x.group != "":
			p.Groups = append(p.Groups, source{Group: x.group, Description: x.description})
		case x.cidr.Addr().Is6():
			p.IPv6 = append(p.IPv6, source{IPv6: x.cidr.String(), Description: x.description})
		default:
			p.IPv4 = append(p.IPv4, source{IPv4: x.cidr.String(), Description: x.description})
		}
	}
	return all
}

func (p *params) traffic(member string) traffic {
	protocol := p.required(member + ".IpProtocol")
	protocol = cmp.Or(map[string]string{"6": "tcp", "17": "udp", "1": "icmp"}[protocol], protocol)
	t := traffic{protocol, p.integer(member+".FromPort", -1, -1, 65535), p.integer(member+".ToPort", -1, -1, 65535)}
	switch protocol {
	case anyProtocol:
		return allTraffic()
	case "tcp", "udp":
		if t.from < 0 || t.to < t.from {
			p.fail(invalidValue("Invalid TCP/UDP port range(%d:%d)", t.from, t.to))
		}
	case "icmp":
	default:
		p.invalid(member + ".IpProtocol")
	}
	return t
}

func (p *params) rules() []rule {
	var rules []rule
	add := func(member string, x rule) {
		x.description = p.checkText("rule description", p.optional(member+".Description"))
		if slices.ContainsFunc(rules, x.same) {
			p.fail(invalidValue("The same permission must not appear multiple times"))
		}
		rules = append(rules, x)
	}
	for _, permission := range p.members("IpPermissions") {
		t := p.traffic(permission)
		for _, member := range p.members(permission + ".IpRanges") {
			add(member, rule{traffic: t, cidr: p.cidr(member+".CidrIp", false)})
		}
		for _, member := range p.members(permission + ".Ipv6Ranges") {
			add(member, rule{traffic: t, cidr: p.cidr(member+".CidrIpv6", true)})
		}
		for _, member := range p.members(permission + ".Groups") {
			add(member, rule{traffic: t, group: p.required(member + ".GroupId")})
		}
	}
	if len(rules) == 0 {
		p.missing("IpPermissions")
	}
	return rules
}

func (r *region) authorizeIngress(p *params) (reply, error) {
	rules := p.rules()
	p.tagSpecification("security-group-rule") // checked but not kept: no action here reads them back
	g, err := r.groups.target(p, "GroupId")
	if err != nil {
		return nil, err
	}
	for _, x := range rules {
		if slices.ContainsFunc(g.rules, x.same) {
			return nil, apierr.New("InvalidPermission.Duplicate", "the specified rule %q already exists", x)
		}
		if x.group != "" {
			if _, err := r.groups.get(x.group); err != nil {
				return nil, err
			}
		}
	}
	all := slices.Concat(g.rules, rules)
	perFamily := map[bool]int{}
	for _, x := range all {
		if perFamily[x.cidr.Addr().Is6()]++; perFamily[x.cidr.Addr().Is6()] > r.quotas().RulesPerGroup {
			return nil, apierr.New("RulesPerSecurityGroupLimitExceeded", "The maximum number of rules per security group has been reached.")
		}
	}
	g.rules = all
	return succeeded(), nil
}

func (r *region) revokeIngress(p *params) (reply, error) {
	rules := p.rules()
	g, err := r.groups.target(p, "GroupId")
	if err != nil {
		return nil, err
	}
	for _, x := range rules {
		if !slices.ContainsFunc(g.rules, x.same) {
			return nil, apierr.New("InvalidPermission.NotFound", "The specified rule does not exist in this security group.")
		}
	}
	g.rules = slices.DeleteFunc(g.rules, func(x rule) bool { return slices.ContainsFunc(rules, x.same) })
	return succeeded(), nil
}
