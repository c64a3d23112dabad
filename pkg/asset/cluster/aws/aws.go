// Package aws is the AWS platform. Each resource has one file, with its find, create and delete.
package aws

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/time/rate"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/wait"
	"cluster-install.io/microshift-installer/pkg/asset"
)

// firstContact is short, so that a machine with no way to AWS is told soon.
const firstContact = 20 * time.Second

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

type cloud struct {
	config  aws.Config
	observe asset.Observer
	ec2     *ec2.Client
	route53 *route53.Client
	sts     *sts.Client

	zonesMu sync.Mutex
	zones   map[string][]hostedZone
}

// New returns the platform for config's region and credentials. It makes no call.
func New(config aws.Config, observe asset.Observer) platform.Platform {
	// The limits stay under the rates at which AWS refills an account's buckets.
	return &cloud{
		config:  config,
		observe: observe,
		ec2:     ec2.NewFromConfig(tune(config, observe, rate.NewLimiter(20, 100))),
		route53: route53.NewFromConfig(tune(config, observe, rate.NewLimiter(5, 20))),
		sts:     sts.NewFromConfig(tune(config, observe, rate.NewLimiter(20, 20))),
		zones:   map[string][]hostedZone{},
	}
}

func (c *cloud) Account(ctx context.Context) (string, error) {
	const advice = "set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	if c.config.Credentials == nil {
		return "", fmt.Errorf("there are no AWS credentials; %s", advice)
	}
	if _, err := c.config.Credentials.Retrieve(ctx); err != nil {
		return "", fmt.Errorf("there are no usable AWS credentials (%w); %s", err, advice)
	}
	var account string
	err := wait.For(ctx, firstContact, func() error {
		out, err := c.sts.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if err == nil {
			account = aws.ToString(out.Account)
		}
		return explain(err)
	})
	return account, err
}

func (c *cloud) Kinds() []platform.Kind {
	return []platform.Kind{
		// A record that outlived its address would point at whoever gets that address next.
		{Type: typeRecords, Before: []string{typeAddress}, List: platform.Listing(c.findRecords), Delete: c.deleteRecords},
		{Type: typeInstance, Before: []string{typeAddress, typeVolume, typeGateway, typeGroup, typeSubnet, typeRouteTable}, List: platform.Listing(c.listInstances), Delete: c.deleteInstance},
		{Type: typeAddress, List: platform.Listing(c.findAddresses), Delete: c.deleteAddress},
		{Type: typeVolume, List: c.listVolumes, Delete: c.deleteVolume},
		{Type: typeGateway, Before: []string{typeVPC}, List: platform.Listing(c.findGateways), Delete: c.deleteGateway},
		{Type: typeGroup, Before: []string{typeVPC}, List: platform.Listing(c.findGroups), Delete: c.deleteGroup},
		{Type: typeSubnet, Before: []string{typeRouteTable, typeVPC}, List: platform.Listing(c.findSubnets), Delete: c.deleteSubnet},
		{Type: typeRouteTable, Before: []string{typeVPC}, List: platform.Listing(c.findRouteTables), Delete: c.deleteRouteTable},
		{Type: typeVPC, List: platform.Listing(c.findVPCs), Delete: c.deleteVPC},
	}
}

// builder declares the assets of one cluster.
type builder struct {
	*cloud
	site *platform.Site
}

func (c *cloud) Assets(site *platform.Site) platform.Infrastructure {
	b, network := builder{c, site}, site.Config.Network
	place := b.placement()
	vpc := b.vpc()
	public := b.subnet("public-subnet", "network.publicSubnetCIDR", network.PublicSubnetCIDR, vpc, place)
	private := b.subnet("private-subnet", "network.privateSubnetCIDR", network.PrivateSubnetCIDR, vpc, place)
	address := b.address()
	instance := b.instance(instanceParents{
		place: place, image: b.image(place), subnet: public, group: b.group(vpc), address: address,
		routes: b.routeTable(vpc, b.gateway(vpc), public),
	})
	infra := platform.Infrastructure{
		Machine: []asset.Asset{instance, address},
		Locate: func(s *asset.Step) platform.Machine {
			return platform.Machine{ID: asset.Get(s, instance).ID, Address: asset.Get(s, address).ip}
		},
		Others: []asset.Asset{private},
	}
	if site.Config.ManageDNS {
		infra.Others = append(infra.Others, b.records(b.hostedZone(), address))
	}
	return infra
}
