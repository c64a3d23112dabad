package gcp

import (
	"context"
	"net/netip"

	compute "cloud.google.com/go/compute/apiv1"
	"cloud.google.com/go/compute/apiv1/computepb"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

type subnetwork = found[*computepb.Subnetwork]

func (c *cloud) allSubnetworks() collection[*computepb.Subnetwork] {
	return collection[*computepb.Subnetwork]{
		cloud: c, typ: typeSubnetwork, name: "subnetworks", reach: regional,
		list: func(ctx context.Context, region string, filter *string) pages[*computepb.Subnetwork] {
			return c.subnetworks.List(ctx, &computepb.ListSubnetworksRequest{Project: c.project, Region: region, Filter: filter})
		},
		get: func(ctx context.Context, r ref) (*computepb.Subnetwork, error) {
			return c.subnetworks.Get(ctx, &computepb.GetSubnetworkRequest{Project: c.project, Region: r.place.name, Subnetwork: r.name})
		},
		remove: func(ctx context.Context, r ref, requestID *string) (*compute.Operation, error) {
			return c.subnetworks.Delete(ctx, &computepb.DeleteSubnetworkRequest{Project: c.project, Region: r.place.name, Subnetwork: r.name, RequestId: requestID})
		},
	}
}

type subnetworkSpec struct {
	// Role is public or private.
	Role    string       `json:"role"`
	CIDR    netip.Prefix `json:"cidr"`
	Network string       `json:"network"`
}

func (s subnetworkSpec) Fixed() map[string]string {
	return map[string]string{"network." + s.Role + "SubnetCIDR": s.CIDR.String()}
}

type subnetworkResource struct {
	collection[*computepb.Subnetwork]
	role    string
	cidr    netip.Prefix
	network asset.Of[network]
}

func (b builder) subnetwork(role string, cidr netip.Prefix, network asset.Of[network]) asset.Of[subnetwork] {
	def := platform.Definition{Name: role + "-subnet", Type: typeSubnetwork, Idempotent: true, Needs: []asset.Asset{network}}
	return platform.NewAsset(b.site, def, subnetworkResource{b.allSubnetworks(), role, cidr, network})
}

func (r subnetworkResource) Spec(s *asset.Step) subnetworkSpec {
	return subnetworkSpec{Role: r.role, CIDR: r.cidr, Network: asset.Get(s, r.network).ID}
}

func (r subnetworkResource) Create(ctx context.Context, _ *asset.Step, in platform.Intent[subnetworkSpec]) (subnetwork, error) {
	at := r.refOf(in.Mark, r.role)
	return r.insert(ctx, in.Mark, at, func() (*compute.Operation, error) {
		return r.subnetworks.Insert(ctx, &computepb.InsertSubnetworkRequest{
			Project: r.project, Region: r.region, RequestId: &in.Mark.Token,
			SubnetworkResource: &computepb.Subnetwork{
				Name: &at.name, Description: r.describe(in.Mark), Network: &in.Spec.Network, IpCidrRange: new(in.Spec.CIDR.String()),
			},
		})
	})
}

func (subnetworkResource) Converge(*asset.Step, subnetworkSpec, subnetworkSpec, subnetwork) []platform.Fix {
	return nil
}
