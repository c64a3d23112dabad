package gcp

import (
	"context"

	compute "cloud.google.com/go/compute/apiv1"
	"cloud.google.com/go/compute/apiv1/computepb"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/wait"
	"cluster-install.io/microshift-installer/pkg/asset"
)

// networkTier is named for the address and the VM alike, which must agree whatever the project's default.
const networkTier = "PREMIUM"

type address = found[*computepb.Address]

func (c *cloud) allAddresses() collection[*computepb.Address] {
	return collection[*computepb.Address]{
		cloud: c, typ: typeAddress, name: "addresses", reach: regional,
		unfinished: func(a *computepb.Address) bool { return a.GetAddress() == "" },
		list: func(ctx context.Context, region string, filter *string) pages[*computepb.Address] {
			return c.addresses.List(ctx, &computepb.ListAddressesRequest{Project: c.project, Region: region, Filter: filter})
		},
		get: func(ctx context.Context, r ref) (*computepb.Address, error) {
			return c.addresses.Get(ctx, &computepb.GetAddressRequest{Project: c.project, Region: r.place.name, Address: r.name})
		},
		remove: func(ctx context.Context, r ref, requestID *string) (*compute.Operation, error) {
			return c.addresses.Delete(ctx, &computepb.DeleteAddressRequest{Project: c.project, Region: r.place.name, Address: r.name, RequestId: requestID})
		},
	}
}

type addressSpec struct {
	Publish string `json:"publish"`
	// Subnetwork and IP are set for an internal address.
	Subnetwork string `json:"subnetwork,omitempty"`
	IP         string `json:"ip,omitempty"`
	labelSpec
}

func (s addressSpec) Fixed() map[string]string { return map[string]string{"publish": s.Publish} }

type addressResource struct {
	collection[*computepb.Address]
	spec addressSpec
	// subnetwork is nil for an external address.
	subnetwork asset.Of[subnetwork]
}

// address is the one by which the node is reached: external, or in the private subnetwork.
func (b builder) address(private asset.Of[subnetwork]) asset.Of[address] {
	def := platform.Definition{Name: "address", Type: typeAddress, Idempotent: true}
	r := addressResource{collection: b.allAddresses(), spec: addressSpec{Publish: b.site.Config.Publish, labelSpec: b.labelSpec()}}
	if b.internal() {
		// The first one that Google leaves free. It is always the same, so that a lost reservation can be made again around the VM.
		r.spec.IP = b.site.Config.Network.PrivateSubnetCIDR.Addr().Next().Next().String()
		r.subnetwork, def.Needs = private, []asset.Asset{private}
	}
	return platform.NewAsset(b.site, def, r)
}

func (r addressResource) Spec(s *asset.Step) addressSpec {
	if r.subnetwork != nil {
		r.spec.Subnetwork = asset.Get(s, r.subnetwork).ID
	}
	return r.spec
}

func (r addressResource) Create(ctx context.Context, _ *asset.Step, in platform.Intent[addressSpec]) (address, error) {
	at := r.refOf(in.Mark, "address")
	body := &computepb.Address{Name: &at.name, Description: r.describe(in.Mark), AddressType: new("EXTERNAL"), NetworkTier: new(networkTier)}
	if in.Spec.IP != "" {
		body.AddressType, body.NetworkTier, body.Subnetwork, body.Address = new("INTERNAL"), nil, &in.Spec.Subnetwork, &in.Spec.IP
	}
	return r.insert(ctx, in.Mark, at, func() (*compute.Operation, error) {
		return r.addresses.Insert(ctx, &computepb.InsertAddressRequest{Project: r.project, Region: r.region, RequestId: &in.Mark.Token, AddressResource: body})
	})
}

// Converge also labels a new address, since an insert cannot.
func (r addressResource) Converge(_ *asset.Step, want, was addressSpec, have address) []platform.Fix {
	if err := r.checkFinished(have); err != nil {
		// The records and the VM must not be given an empty address.
		return []platform.Fix{{What: "reserving", Do: func(context.Context) error { return wait.Final(err) }}}
	}
	if want.appliedTo(have.live, was.labelSpec, have.Mark) {
		return nil
	}
	return []platform.Fix{{What: "setting labels", Do: func(ctx context.Context) error {
		return relabel(ctx, r.collection, have.ref, want.labelSpec, was.labelSpec, func(labels map[string]string, fingerprint, requestID *string) (*compute.Operation, error) {
			return r.addresses.SetLabels(ctx, &computepb.SetLabelsAddressRequest{
				Project: r.project, Region: r.region, Resource: have.ref.name, RequestId: requestID,
				RegionSetLabelsRequestResource: &computepb.RegionSetLabelsRequest{Labels: labels, LabelFingerprint: fingerprint},
			})
		})
	}}}
}
