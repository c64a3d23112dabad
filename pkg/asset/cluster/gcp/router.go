package gcp

import (
	"context"

	compute "cloud.google.com/go/compute/apiv1"
	"cloud.google.com/go/compute/apiv1/computepb"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

type router = found[*computepb.Router]

func (c *cloud) allRouters() collection[*computepb.Router] {
	return collection[*computepb.Router]{
		cloud: c, typ: typeRouter, name: "routers", reach: regional,
		list: func(ctx context.Context, region string, filter *string) pages[*computepb.Router] {
			return c.routers.List(ctx, &computepb.ListRoutersRequest{Project: c.project, Region: region, Filter: filter})
		},
		get: func(ctx context.Context, r ref) (*computepb.Router, error) {
			return c.routers.Get(ctx, &computepb.GetRouterRequest{Project: c.project, Region: r.place.name, Router: r.name})
		},
		remove: func(ctx context.Context, r ref, requestID *string) (*compute.Operation, error) {
			return c.routers.Delete(ctx, &computepb.DeleteRouterRequest{Project: c.project, Region: r.place.name, Router: r.name, RequestId: requestID})
		},
	}
}

type routerSpec struct {
	Network string `json:"network"`
}

func (routerSpec) Fixed() map[string]string { return map[string]string{"publish": "Internal"} }

type routerResource struct {
	collection[*computepb.Router]
	network asset.Of[network]
}

// router is the way out for a VM with no external address.
func (b builder) router(network asset.Of[network]) asset.Asset {
	def := platform.Definition{Name: "router", Type: typeRouter, Idempotent: true, Needs: []asset.Asset{network}}
	return platform.NewAsset(b.site, def, routerResource{b.allRouters(), network})
}

func (r routerResource) Spec(s *asset.Step) routerSpec { return routerSpec{asset.Get(s, r.network).ID} }

// nats serves the whole network, which is the cluster's own, and so need not wait for a subnetwork.
func nats(mark platform.Mark) []*computepb.RouterNat {
	return []*computepb.RouterNat{{
		Name: new(mark.InfraID + "-nat"), NatIpAllocateOption: new("AUTO_ONLY"), SourceSubnetworkIpRangesToNat: new("ALL_SUBNETWORKS_ALL_IP_RANGES"),
	}}
}

func (r routerResource) Create(ctx context.Context, _ *asset.Step, in platform.Intent[routerSpec]) (router, error) {
	at := r.refOf(in.Mark, "router")
	return r.insert(ctx, in.Mark, at, func() (*compute.Operation, error) {
		return r.routers.Insert(ctx, &computepb.InsertRouterRequest{
			Project: r.project, Region: r.region, RequestId: &in.Mark.Token,
			RouterResource: &computepb.Router{Name: &at.name, Description: r.describe(in.Mark), Network: &in.Spec.Network, Nats: nats(in.Mark)},
		})
	})
}

// Converge leaves a NAT that someone has tuned or replaced, since a patch would overwrite the whole list.
func (r routerResource) Converge(_ *asset.Step, _, _ routerSpec, have router) []platform.Fix {
	if len(have.live.GetNats()) > 0 {
		return nil
	}
	return []platform.Fix{{What: "adding Cloud NAT", Do: func(ctx context.Context) error {
		return r.perform(ctx, "patch", have.ref, func(requestID *string) (*compute.Operation, error) {
			return r.routers.Patch(ctx, &computepb.PatchRouterRequest{
				Project: r.project, Region: r.region, Router: have.ref.name, RequestId: requestID,
				RouterResource: &computepb.Router{Name: &have.ref.name, Nats: nats(have.Mark)},
			})
		})
	}}}
}
