package ec2

import (
	"net/netip"
	"strconv"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

type vpc struct {
	meta
	ID        string       `xml:"vpcId"`
	State     string       `xml:"state"`
	CIDR      netip.Prefix `xml:"cidrBlock"`
	IsDefault bool         `xml:"isDefault"`

	dnsSupport, dnsHostnames bool
}

func (r *region) vpcTable() *table[*vpc] {
	return &table[*vpc]{
		kind:   kind{terraform: "aws_vpc", prefix: "vpc", notFound: "InvalidVpcID.NotFound", noun: "vpc ID", idParam: "VpcId", set: "vpcSet"},
		region: r,
		view:   shallow[vpc],
		filters: filters[*vpc]{
			"vpc-id":     func(v *vpc) []string { return one(v.ID) },
			"cidr":       func(v *vpc) []string { return one(v.CIDR.String()) },
			"state":      func(v *vpc) []string { return one(v.State) },
			"owner-id":   func(v *vpc) []string { return one(v.Owner) },
			"is-default": func(v *vpc) []string { return one(strconv.FormatBool(v.IsDefault)) },
		},
	}
}

func allowedSize(cidr netip.Prefix) bool { return cidr.Bits() >= 16 && cidr.Bits() <= 28 }

func (r *region) createVPC(p *params) (reply, error) {
	cidr, tags := p.cidr("CidrBlock", false), p.tagSpecification("vpc")
	if err := p.done(); err != nil {
		return nil, err
	}
	if !allowedSize(cidr) {
		return nil, apierr.New("InvalidVpc.Range", "The CIDR '%s' is invalid.", cidr)
	}
	if len(r.vpcs.live) >= r.quotas().VPCs {
		return nil, apierr.New("VpcLimitExceeded", "The maximum number of VPCs has been reached.")
	}
	view := shallow(r.addVPC(r.vpcs.newMeta(tags), cidr))
	view.State = "pending"
	return reply{{"vpc", view}}, nil
}

// addVPC also makes the main route table and the default group, which come and go with their VPC.
func (r *region) addVPC(m meta, cidr netip.Prefix) *vpc {
	v := r.vpcs.add(&vpc{meta: m, ID: m.id, State: "available", CIDR: cidr, dnsSupport: true})
	part := func(prefix string) meta {
		return meta{id: newID(prefix), Owner: m.Owner, created: m.created, lagged: m.lagged, unlisted: true}
	}
	main := r.addRouteTable(part("rtb"), v)
	main.Associations = []association{{ID: newID("rtbassoc"), TableID: main.ID, Main: true, State: "associated"}}
	g := r.addGroup(part("sg"), v, defaultGroup, "default VPC security group")
	g.rules = []rule{{traffic: allTraffic(), group: g.ID}}
	return v
}

func (r *region) describeVPCAttribute(p *params) (reply, error) {
	name := p.required("Attribute")
	v, err := r.vpcs.target(p, "VpcId")
	if err != nil {
		return nil, err
	}
	value, ok := map[string]bool{"enableDnsSupport": v.dnsSupport, "enableDnsHostnames": v.dnsHostnames}[name]
	if !ok {
		return nil, invalidValue("Value (%s) for parameter attribute is invalid. Unknown attribute.", name)
	}
	return reply{{"vpcId", v.ID}, {name, reply{{"value", value}}}}, nil
}

func (r *region) modifyVPCAttribute(p *params) (reply, error) {
	const support, hostnames = "EnableDnsSupport.Value", "EnableDnsHostnames.Value"
	wantSupport, wantHostnames := p.boolean(support, false), p.boolean(hostnames, false)
	v, err := r.vpcs.target(p, "VpcId")
	switch {
	case err != nil:
		return nil, err
	case p.has(support) == p.has(hostnames):
		return nil, apierr.New("InvalidParameterCombination", "Exactly one attribute must be specified")
	case p.has(support):
		v.dnsSupport = wantSupport
	default:
		v.dnsHostnames = wantHostnames
	}
	return succeeded(), nil
}

func (r *region) deleteVPC(p *params) (reply, error) {
	v, err := r.vpcs.target(p, "VpcId")
	if err != nil {
		return nil, err
	}
	if r.gatewayOf(v.ID) != nil ||
		r.subnets.first(func(s *subnet) bool { return s.VPC == v.ID }) != nil ||
		r.routeTables.first(func(t *routeTable) bool { return t.VPC == v.ID && !t.main() }) != nil ||
		r.groups.first(func(g *group) bool { return g.VPC == v.ID && g.Name != defaultGroup }) != nil {
		return nil, hasDependencies("vpc", v.ID)
	}
	r.routeTables.remove(func(t *routeTable) bool { return t.VPC == v.ID })
	r.groups.remove(func(g *group) bool { return g.VPC == v.ID })
	r.vpcs.removeID(v.ID)
	return succeeded(), nil
}
