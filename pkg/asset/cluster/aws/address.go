package aws

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

type address struct {
	tagged
	ip string
	// user is the network interface that the address is associated with.
	user string
}

type addressResource struct{ builder }

func (b builder) address() asset.Of[address] {
	return platform.NewAsset(b.site, platform.Definition{Name: "address", Type: typeAddress}, addressResource{b})
}

func (r addressResource) Spec(*asset.Step) tagSpec { return r.tagSpec() }

func (r addressResource) Find(ctx context.Context, selector platform.Selector) ([]address, error) {
	return r.describeAddresses(ctx, marked(selector)...)
}

func (c *cloud) describeAddresses(ctx context.Context, filters ...types.Filter) (found []address, err error) {
	out, err := c.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: filters})
	if err != nil {
		return nil, explain(err)
	}
	for _, a := range out.Addresses {
		found = append(found, address{newTagged(typeAddress, a.AllocationId, a.Tags), aws.ToString(a.PublicIp), aws.ToString(a.NetworkInterfaceId)})
	}
	return found, nil
}

func (r addressResource) Create(ctx context.Context, _ *asset.Step, in platform.Intent[tagSpec]) (address, error) {
	out, err := r.ec2.AllocateAddress(ctx, &ec2.AllocateAddressInput{
		Domain:            types.DomainTypeVpc,
		TagSpecifications: in.Spec.onCreate(in.Mark, types.ResourceTypeElasticIp),
	})
	if err != nil {
		return address{}, explain(err)
	}
	return address{tagged: in.Spec.created(typeAddress, out.AllocationId, in.Mark), ip: aws.ToString(out.PublicIp)}, nil
}

func (r addressResource) Converge(_ *asset.Step, want, was tagSpec, have address) []platform.Fix {
	return r.retag(want, was, have.tagged)
}

// deleteAddress follows the instance, whose end frees the address. It never takes one from another machine.
func (c *cloud) deleteAddress(ctx context.Context, o platform.Object) error {
	_, err := c.ec2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: &o.ID})
	if err = explain(err); !is(err, "AuthFailure", "InvalidIPAddress.InUse") {
		return err
	}
	// AuthFailure is also the answer for an address that is gone, or that a NAT gateway holds.
	found, readErr := c.describeAddresses(ctx, filter("allocation-id", o.ID))
	switch {
	case readErr != nil:
		return readErr
	case len(found) == 0:
		return &platform.Fault{Outcome: platform.Missing, Err: err}
	case found[0].user != "":
		return &platform.Fault{Outcome: platform.Taken, Err: fmt.Errorf("in use by aws_network_interface %s; disassociate it first", found[0].user)}
	}
	return deferIf(err, "AuthFailure")
}
