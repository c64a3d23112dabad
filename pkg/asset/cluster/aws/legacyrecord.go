package aws

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"cluster-install.io/microshift-installer/internal/platform"
)

// terraformRecordID is <zone>_<name>_<type>.
var terraformRecordID = regexp.MustCompile(`^(?:/hostedzone/)?([A-Z0-9]+)_(.+)_([A-Z]+)$`)

type locatedRecord struct {
	zone string
	set  types.ResourceRecordSet
}

// locateRecord finds the record that a legacy state names, by Terraform's form of ID or as the name of an A record.
func (c *cloud) locateRecord(ctx context.Context, id string) (*locatedRecord, error) {
	name, typ := plainName(&id), types.RRTypeA
	var zones []hostedZone
	var err error
	if parts := terraformRecordID.FindStringSubmatch(id); parts != nil {
		zones, name, typ = []hostedZone{{id: parts[1]}}, plainName(&parts[2]), types.RRType(parts[3])
	} else if !strings.Contains(name, ".") || strings.ContainsAny(name, "/: ") {
		return nil, fmt.Errorf("%q is neither <zone>_<name>_<type> nor a DNS name; delete that record yourself, and remove its entry", id)
	} else if zones, err = c.zonesFor(ctx, strings.TrimPrefix(name, "*.")); err != nil {
		return nil, err
	}
	for _, zone := range zones {
		out, err := c.route53.ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{
			HostedZoneId: &zone.id, StartRecordName: aws.String(name + "."), StartRecordType: typ, MaxItems: aws.Int32(1),
		})
		if err != nil {
			return nil, unless(explain(err), "NoSuchHostedZone")
		}
		for _, set := range out.ResourceRecordSets {
			if plainName(set.Name) == name && set.Type == typ {
				return &locatedRecord{zone.id, set}, nil
			}
		}
	}
	return nil, nil
}

// legacyRecord gives the record the mark of the cluster that has claimed its name since, if one has.
func (c *cloud) legacyRecord(ctx context.Context, id string) ([]platform.Object, error) {
	record, err := c.locateRecord(ctx, id)
	if record == nil {
		return nil, err
	}
	object := platform.Object{Type: typeRecords, ID: id}
	name := plainName(record.set.Name)
	for _, domain := range platform.ParentDomains(name) {
		var cluster platform.Cluster
		cluster.Name, cluster.BaseDomain, _ = strings.Cut(domain, ".")
		if !slices.Contains(append(platform.DNSNames(cluster), platform.ClaimName(cluster)), name) {
			continue
		}
		current, err := c.readRecords(ctx, record.zone, cluster)
		if err != nil {
			return nil, err
		}
		if current.Mark.InfraID != "" {
			object.Mark = current.Mark
		}
	}
	return []platform.Object{object}, nil
}

func (c *cloud) deleteLegacyRecord(ctx context.Context, id string) error {
	record, err := c.locateRecord(ctx, id)
	if record != nil {
		_, err = c.submit(ctx, record.zone, []types.Change{{Action: types.ChangeActionDelete, ResourceRecordSet: &record.set}})
	}
	return err
}
