package ec2

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

const defaultGroup = "default"

// groupText is what EC2 allows in a group's name and in descriptions. It has no apostrophe.
var groupText = regexp.MustCompile(`^[a-zA-Z0-9. _\-:/()#,@\[\]+=&;{}!$*]{0,255}$`)

type group struct {
	meta
	ID          string `xml:"groupId"`
	Name        string `xml:"groupName"`
	Description string `xml:"groupDescription"`
	VPC         string `xml:"vpcId"`
	// Ingress and Egress are set in views only.
	Ingress []permission `xml:"ipPermissions>item"`
	Egress  []permission `xml:"ipPermissionsEgress>item"`

	rules []rule
}

type groupRef struct {
	ID   string `xml:"groupId"`
	Name string `xml:"groupName"`
}

func groupIDs(refs []groupRef) []string { return each(refs, func(g groupRef) string { return g.ID }) }

func (r *region) groupTable() *table[*group] {
	return &table[*group]{
		kind: kind{
			terraform: "aws_security_group", prefix: "sg", notFound: "InvalidGroup.NotFound",
			noun: "security group", idParam: "GroupId", set: "securityGroupInfo",
		},
		region: r,
		view: func(g *group) *group {
			view := shallow(g)
			view.rules = slices.Clone(g.rules)
			view.Ingress = permissions(g.rules)
			view.Egress = permissions([]rule{{traffic: allTraffic(), cidr: netip.PrefixFrom(netip.IPv4Unspecified(), 0)}})
			return view
		},
		filters: filters[*group]{
			"group-id":               func(g *group) []string { return one(g.ID) },
			"group-name":             func(g *group) []string { return one(g.Name) },
			"vpc-id":                 func(g *group) []string { return one(g.VPC) },
			"ip-permission.group-id": func(g *group) []string { return each(g.rules, func(x rule) string { return x.group }) },
		},
	}
}

func (p *params) checkText(what, text string) string {
	if !groupText.MatchString(text) {
		p.fail(invalidValue("Invalid %s. Valid values are strings less than 256 characters from the following set:  a-zA-Z0-9. _-:/()#,@[]+=&;{}!$*", what))
	}
	return text
}

func (r *region) addGroup(m meta, v *vpc, name, description string) *group {
	return r.groups.add(&group{meta: m, ID: m.id, Name: name, Description: description, VPC: v.ID})
}

func (r *region) createGroup(p *params) (reply, error) {
	name := p.checkText("security group name", p.required("GroupName"))
	description := p.checkText("security group description", p.required("GroupDescription"))
	tags := p.tagSpecification("security-group")
	v, err := r.vpcs.target(p, "VpcId")
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(name, "sg-"):
		return nil, invalidValue("Value (%s) for parameter GroupName is invalid. Group names may not be in the format sg-*.", name)
	case r.groups.first(func(g *group) bool { return g.VPC == v.ID && strings.EqualFold(g.Name, name) }) != nil:
		return nil, apierr.New("InvalidGroup.Duplicate", "The security group '%s' already exists for VPC '%s'", name, v.ID)
	}
	g := r.addGroup(r.groups.newMeta(tags), v, name, description)
	return reply{{"groupId", g.ID}, {"tagSet", items[tag]{tags}}}, nil
}

func (r *region) deleteGroup(p *params) (reply, error) {
	g, err := r.groups.target(p, "GroupId")
	if err != nil {
		return nil, err
	}
	if g.Name == defaultGroup {
		return nil, apierr.New("CannotDelete", "the specified group: %q name: \"default\" cannot be deleted by a user", g.ID)
	}
	user := r.interfaces.first(func(n *netInterface) bool { return slices.Contains(groupIDs(n.Groups), g.ID) })
	referrer := r.groups.first(func(other *group) bool {
		return other != g && slices.ContainsFunc(other.rules, func(x rule) bool { return x.group == g.ID })
	})
	if user != nil || referrer != nil {
		return nil, apierr.New("DependencyViolation", "resource %s has a dependent object", g.ID)
	}
	r.groups.removeID(g.ID)
	return append(succeeded(), element{"groupId", g.ID}), nil
}

// groupsFor returns the groups of a new interface in s. Naming none gives the VPC's default group.
func (r *region) groupsFor(s *subnet, ids []string) ([]groupRef, error) {
	if len(ids) == 0 {
		g := r.groups.first(func(g *group) bool { return g.VPC == s.VPC && g.Name == defaultGroup })
		return []groupRef{{g.ID, g.Name}}, nil
	}
	var refs []groupRef
	for _, id := range ids {
		g, err := r.groups.get(id)
		if err != nil {
			return nil, err
		}
		if g.VPC != s.VPC {
			return nil, apierr.New("InvalidParameter", "Security group %s and subnet %s belong to different networks.", g.ID, s.ID)
		}
		refs = append(refs, groupRef{g.ID, g.Name})
	}
	return refs, nil
}
