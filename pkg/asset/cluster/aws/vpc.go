package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

type vpcSpec struct {
	CIDR string `json:"cidr"`
	tagSpec
}

func (s vpcSpec) Fixed() map[string]string { return map[string]string{"network.vpcCIDR": s.CIDR} }

type vpcResource struct{ builder }

func (b builder) vpc() asset.Of[tagged] {
	return platform.NewAsset(b.site, platform.Definition{Name: "vpc", Type: typeVPC}, vpcResource{b})
}

func (r vpcResource) Spec(*asset.Step) vpcSpec {
	return vpcSpec{CIDR: r.site.Config.Network.VPCCIDR.String(), tagSpec: r.tagSpec()}
}

func (r vpcResource) Find(ctx context.Context, selector platform.Selector) ([]tagged, error) {
	return r.describeVPCs(ctx, marked(selector)...)
}

func (c *cloud) describeVPCs(ctx context.Context, filters ...types.Filter) (found []tagged, err error) {
	pages := ec2.NewDescribeVpcsPaginator(c.ec2, &ec2.DescribeVpcsInput{Filters: filters})
	err = eachPage(ctx, pages, func(page *ec2.DescribeVpcsOutput) {
		for _, v := range page.Vpcs {
			found = append(found, newTagged(typeVPC, v.VpcId, v.Tags))
		}
	})
	return found, err
}

func (r vpcResource) Create(ctx context.Context, _ *asset.Step, in platform.Intent[vpcSpec]) (tagged, error) {
	out, err := r.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{
		CidrBlock:         aws.String(in.Spec.CIDR),
		TagSpecifications: in.Spec.onCreate(in.Mark, types.ResourceTypeVpc),
	})
	if err != nil {
		return tagged{}, explain(err)
	}
	return in.Spec.created(typeVPC, out.Vpc.VpcId, in.Mark), nil
}

func (r vpcResource) Converge(_ *asset.Step, want, was vpcSpec, have tagged) []platform.Fix {
	return r.retag(want.tagSpec, was.tagSpec, have)
}

func (c *cloud) deleteVPC(ctx context.Context, o platform.Object) error {
	_, err := c.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &o.ID})
	inside := filter("vpc-id", o.ID)
	return nameBlockers(ctx, o, explain(err),
		blockers(c.describeInterfaces, inside), blockers(c.describeGroups, inside), blockers(c.describeSubnets, inside),
		blockers(c.describeRouteTables, inside), blockers(c.describeGateways, filter("attachment.vpc-id", o.ID)))
}
