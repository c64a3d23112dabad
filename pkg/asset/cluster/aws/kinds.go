package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/internal/platform"
)

const (
	typeVPC        = "aws_vpc"
	typeSubnet     = "aws_subnet"
	typeGateway    = "aws_internet_gateway"
	typeRouteTable = "aws_route_table"
	typeGroup      = "aws_security_group"
	typeAddress    = "aws_eip"
	typeInstance   = "aws_instance"
	typeVolume     = "aws_ebs_volume"
	typeRecords    = "aws_route53_record"
)

func (c *cloud) Kinds() []platform.Kind {
	return []platform.Kind{
		c.records.Kind(typeAddress),
		ec2Kind(typeInstance, "instance-id", c.listInstances, c.deleteInstance, typeAddress, typeVolume, typeGateway, typeGroup, typeSubnet),
		ec2Kind(typeAddress, "allocation-id", c.describeAddresses, c.deleteAddress),
		ec2Kind(typeVolume, "volume-id", c.describeVolumes, c.deleteVolume),
		ec2Kind(typeGateway, "internet-gateway-id", c.describeGateways, c.deleteGateway, typeVPC),
		ec2Kind(typeGroup, "group-id", c.describeGroups, c.deleteGroup, typeVPC),
		ec2Kind(typeSubnet, "subnet-id", c.describeSubnets, c.deleteSubnet, typeRouteTable, typeVPC),
		ec2Kind(typeRouteTable, "route-table-id", c.describeRouteTables, c.deleteRouteTable, typeVPC),
		ec2Kind(typeVPC, "vpc-id", c.describeVPCs, c.deleteVPC),
	}
}

func ec2Kind[Out platform.Found](
	typ, idFilter string,
	describe func(context.Context, ...types.Filter) ([]Out, error),
	remove func(context.Context, platform.Object) error,
	before ...string,
) platform.Kind {
	return platform.Kind{
		Type: typ, Before: before, Delete: remove,
		List: platform.Listing(func(ctx context.Context, selector platform.Selector) ([]Out, error) {
			return describe(ctx, marked(selector)...)
		}),
		ByID: func(ctx context.Context, id string) ([]platform.Object, error) {
			found, err := describe(ctx, filter(idFilter, id))
			return platform.Objects(found), err
		},
	}
}
