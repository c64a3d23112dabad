package aws

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"cluster-install.io/microshift-installer/internal/platform/records"
)

// chooseHostedZone takes the nearest.
func (b builder) chooseHostedZone(_ context.Context, zones []records.Zone) (records.Zone, error) {
	if len(zones) == 0 {
		return records.Zone{}, fmt.Errorf("this account has no public hosted zone for %s; create one in Route 53, correct baseDomain, or set manageDNS: false",
			b.site.Config.BaseDomain)
	}
	zone := zones[0]
	if len(zones) > 1 && zones[1].Domain == zone.Domain {
		return zone, fmt.Errorf("the public hosted zones %s and %s are both named %s, and only one can be the one that answers; "+
			"delete the other, or set manageDNS: false", zone.ID, zones[1].ID, zone.Domain)
	}
	return zone, nil
}

// Zones lists only public ones. It compares names itself: DNSName only says where Route 53's sorted list starts.
func (d dnsService) Zones(ctx context.Context, domain string) ([]records.Zone, error) {
	var zones []records.Zone
	for in := (&route53.ListHostedZonesByNameInput{DNSName: aws.String(domain + ".")}); ; {
		out, err := d.client.ListHostedZonesByName(ctx, in)
		if err != nil {
			return nil, explain(err)
		}
		for _, z := range out.HostedZones {
			if plainName(z.Name) == domain && !cmp.Or(z.Config, &types.HostedZoneConfig{}).PrivateZone {
				zones = append(zones, records.Zone{ID: strings.TrimPrefix(aws.ToString(z.Id), "/hostedzone/"), Domain: domain})
			}
		}
		if !out.IsTruncated || plainName(out.NextDNSName) != domain {
			return zones, nil
		}
		in.HostedZoneId = out.NextHostedZoneId
	}
}

func plainName(name *string) string { return records.PlainName(aws.ToString(name)) }
