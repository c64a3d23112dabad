package aws

import (
	"context"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/platform/records"
)

type recordSet = records.Set[*types.ResourceRecordSet]

// dnsService is Route 53.
type dnsService struct{ client *route53.Client }

// Read reads from the cluster's domain onward. Names sort by their labels in reverse, so all
// of the cluster's follow at once, however large the zone.
func (d dnsService) Read(ctx context.Context, zone string, cluster platform.Cluster) ([]recordSet, error) {
	var sets []recordSet
	in := &route53.ListResourceRecordSetsInput{HostedZoneId: &zone, StartRecordName: aws.String(cluster.Domain() + "."), MaxItems: aws.Int32(20)}
	for {
		out, err := d.client.ListResourceRecordSets(ctx, in)
		if err != nil {
			return nil, explain(err)
		}
		sets = append(sets, setsOf(out)...)
		if !out.IsTruncated || !strings.HasSuffix("."+plainName(out.NextRecordName), "."+cluster.Domain()) {
			return sets, nil
		}
		in.StartRecordName, in.StartRecordType, in.StartRecordIdentifier = out.NextRecordName, out.NextRecordType, out.NextRecordIdentifier
	}
}

func (d dnsService) Get(ctx context.Context, key records.Key) ([]recordSet, error) {
	out, err := d.client.ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{
		HostedZoneId: &key.Zone, StartRecordName: aws.String(key.Name + "."), StartRecordType: types.RRType(key.Type), MaxItems: aws.Int32(1),
	})
	if err != nil {
		return nil, explain(err)
	}
	return setsOf(out), nil
}

func setsOf(page *route53.ListResourceRecordSetsOutput) []recordSet {
	var sets []recordSet
	for _, native := range page.ResourceRecordSets {
		set := recordSet{Name: plainName(native.Name), Type: string(native.Type), Routed: native.SetIdentifier != nil, Native: &native}
		for _, record := range native.ResourceRecords {
			set.Values = append(set.Values, aws.ToString(record.Value))
		}
		sets = append(sets, set)
	}
	return sets
}

func (d dnsService) Change(ctx context.Context, zone string, remove, add []recordSet) (string, error) {
	var changes []types.Change
	for _, set := range remove {
		changes = append(changes, types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: set.Native})
	}
	for _, set := range add {
		native := &types.ResourceRecordSet{Name: aws.String(set.Name + "."), Type: types.RRType(set.Type), TTL: aws.Int64(platform.DNSTTL)}
		for _, value := range set.Values {
			native.ResourceRecords = append(native.ResourceRecords, types.ResourceRecord{Value: aws.String(value)})
		}
		changes = append(changes, types.Change{Action: types.ChangeActionCreate, ResourceRecordSet: native})
	}
	out, err := d.client.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{
		HostedZoneId: &zone, ChangeBatch: &types.ChangeBatch{Changes: changes},
	})
	if err != nil {
		return "", explain(err)
	}
	return aws.ToString(out.ChangeInfo.Id), nil
}

func (d dnsService) Served(ctx context.Context, _, change string) (bool, error) {
	out, err := d.client.GetChange(ctx, &route53.GetChangeInput{Id: &change})
	if err = explain(err); err != nil {
		// Route 53 forgets a change only long after it is in sync.
		return is(err, "NoSuchChange"), unless(err, "NoSuchChange")
	}
	return out.ChangeInfo.Status == types.ChangeStatusInsync, nil
}

func (dnsService) ID(key records.Key) string { return key.Zone + "_" + key.Name + "_" + key.Type }

var recordID = regexp.MustCompile(`^(?:/hostedzone/)?([A-Z0-9]+)_(.+)_([A-Z]+)$`)

func (dnsService) ParseID(id string) (records.Key, bool) {
	parts := recordID.FindStringSubmatch(id)
	if parts == nil {
		return records.Key{}, false
	}
	return records.Key{Zone: parts[1], Name: plainName(&parts[2]), Type: parts[3]}, true
}
