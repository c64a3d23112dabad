package ec2

import "cluster-install.io/microshift-installer/test/sim/aws/apierr"

type gateway struct {
	meta
	ID string `xml:"internetGatewayId"`
	// Attachments has at most one element, and is replaced as a whole.
	Attachments []gatewayAttachment `xml:"attachmentSet>item"`
}

type gatewayAttachment struct {
	VPC   string `xml:"vpcId"`
	State string `xml:"state"`
}

func (g *gateway) attachedTo(vpcID string) bool {
	return len(g.Attachments) > 0 && g.Attachments[0].VPC == vpcID
}

func (r *region) gatewayTable() *table[*gateway] {
	return &table[*gateway]{
		kind: kind{
			terraform: "aws_internet_gateway", prefix: "igw", notFound: "InvalidInternetGatewayID.NotFound",
			noun: "internetGateway ID", idParam: "InternetGatewayId", set: "internetGatewaySet",
		},
		region: r,
		view:   shallow[gateway],
		filters: filters[*gateway]{
			"internet-gateway-id": func(g *gateway) []string { return one(g.ID) },
			"attachment.vpc-id": func(g *gateway) []string {
				return each(g.Attachments, func(a gatewayAttachment) string { return a.VPC })
			},
			"attachment.state": func(g *gateway) []string {
				return each(g.Attachments, func(a gatewayAttachment) string { return a.State })
			},
		},
	}
}

func (r *region) gatewayOf(vpcID string) *gateway {
	return r.gateways.first(func(g *gateway) bool { return g.attachedTo(vpcID) })
}

func (r *region) createGateway(p *params) (reply, error) {
	tags := p.tagSpecification("internet-gateway")
	if err := p.done(); err != nil {
		return nil, err
	}
	if len(r.gateways.live) >= r.quotas().InternetGateways {
		return nil, apierr.New("InternetGatewayLimitExceeded", "The maximum number of internet gateways has been reached.")
	}
	m := r.gateways.newMeta(tags)
	return reply{{"internetGateway", shallow(r.gateways.add(&gateway{meta: m, ID: m.id}))}}, nil
}

func (r *region) attachGateway(p *params) (reply, error) {
	vpcID := p.required("VpcId")
	g, err := r.gateways.target(p, "InternetGatewayId")
	if err != nil {
		return nil, err
	}
	if _, err := r.vpcs.get(vpcID); err != nil {
		return nil, err
	}
	if len(g.Attachments) > 0 {
		return nil, apierr.New("Resource.AlreadyAssociated", "resource %s is already attached to network %s", g.ID, g.Attachments[0].VPC)
	}
	if r.gatewayOf(vpcID) != nil {
		return nil, invalidValue("Network %s already has an internet gateway attached", vpcID)
	}
	// An attached internet gateway reads "available", not "attached".
	g.Attachments = []gatewayAttachment{{VPC: vpcID, State: "available"}}
	return succeeded(), nil
}

func (r *region) detachGateway(p *params) (reply, error) {
	vpcID := p.required("VpcId")
	g, err := r.gateways.target(p, "InternetGatewayId")
	if err != nil {
		return nil, err
	}
	if !g.attachedTo(vpcID) {
		return nil, apierr.New("Gateway.NotAttached", "resource %s is not attached to network %s", g.ID, vpcID)
	}
	if r.interfaces.first(func(n *netInterface) bool { return n.VPC == vpcID && r.publicIP(n) != "" }) != nil {
		return nil, apierr.New("DependencyViolation",
			"Network %s has some mapped public address(es). Please unmap those public address(es) before detaching the gateway.", vpcID)
	}
	g.Attachments = nil
	return succeeded(), nil
}

func (r *region) deleteGateway(p *params) (reply, error) {
	g, err := r.gateways.target(p, "InternetGatewayId")
	if err != nil {
		return nil, err
	}
	if len(g.Attachments) > 0 {
		return nil, hasDependencies("internetGateway", g.ID)
	}
	r.gateways.removeID(g.ID)
	return succeeded(), nil
}
