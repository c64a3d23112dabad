package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"golang.org/x/sync/errgroup"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

type hostedZone struct{ id, name string }

// hostedZone picks the zone for the cluster's records.
func (b builder) hostedZone() asset.Of[hostedZone] {
	return platform.NewLookup(b.site, "hosted-zone", nil, func(ctx context.Context, s *asset.Step) (hostedZone, error) {
		cluster := asset.Get(s, b.site.Scope).Cluster
		zones, err := b.zonesFor(ctx, cluster.Domain())
		if err != nil {
			return hostedZone{}, err
		}
		if len(zones) == 0 {
			return hostedZone{}, fmt.Errorf("this account has no public hosted zone for %s; create one in Route 53, correct baseDomain, or set manageDNS: false",
				cluster.BaseDomain)
		}
		zone := zones[0]
		if len(zones) > 1 && zones[1].name == zone.name {
			return zone, fmt.Errorf("the public hosted zones %s and %s are both named %s, and only one can be the one that answers; "+
				"delete the other, or set manageDNS: false", zone.id, zones[1].id, zone.name)
		}
		s.Report("%s (%s)", zone.name, zone.id)
		return zone, nil
	})
}

// zonesFor lists the public zones that could hold a name's records, nearest first.
func (c *cloud) zonesFor(ctx context.Context, name string) ([]hostedZone, error) {
	c.zonesMu.Lock()
	defer c.zonesMu.Unlock()
	if zones, ok := c.zones[name]; ok {
		return zones, nil
	}
	domains := platform.ParentDomains(name)
	named := make([][]hostedZone, len(domains))
	group, ctx := errgroup.WithContext(ctx)
	for i, domain := range domains {
		group.Go(func() error {
			return platform.Retry(ctx, func() (err error) {
				named[i], err = c.zonesNamed(ctx, domain)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.zones[name] = slices.Concat(named...)
	return c.zones[name], nil
}

// zonesNamed compares names itself: DNSName only says where Route 53's sorted list starts.
func (c *cloud) zonesNamed(ctx context.Context, domain string) ([]hostedZone, error) {
	var zones []hostedZone
	for in := (&route53.ListHostedZonesByNameInput{DNSName: aws.String(domain + ".")}); ; {
		out, err := c.route53.ListHostedZonesByName(ctx, in)
		if err != nil {
			return nil, explain(err)
		}
		for _, z := range out.HostedZones {
			if plainName(z.Name) == domain && !cmp.Or(z.Config, &types.HostedZoneConfig{}).PrivateZone {
				zones = append(zones, hostedZone{id: strings.TrimPrefix(aws.ToString(z.Id), "/hostedzone/"), name: domain})
			}
		}
		if !out.IsTruncated || plainName(out.NextDNSName) != domain {
			return zones, nil
		}
		in.HostedZoneId = out.NextHostedZoneId
	}
}

// plainName undoes Route 53's spelling of a name.
func plainName(name *string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(aws.ToString(name), "."), `\052`, "*"))
}
