package aws

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"cluster-install.io/microshift-installer/internal/platform"
)

// records is what one zone holds under a cluster's names, whoever made it.
type records struct {
	platform.Object
	zone    string
	claim   platform.Claim
	claimed *types.ResourceRecordSet
	// pointers are the A and CNAME records at the names that should point at the node.
	pointers []types.ResourceRecordSet
	// complete is set, in place of the above, when the records have just been created.
	complete bool
}

// recordsID is Terraform's ID for the first of the records, which stands for them all.
func recordsID(zone string, cluster platform.Cluster) string {
	return zone + "_" + cluster.Domain() + "_A"
}

// readRecords reads from the cluster's domain onward. Names sort by their labels in reverse, so all
// of the cluster's follow at once, however large the zone.
func (c *cloud) readRecords(ctx context.Context, zone string, cluster platform.Cluster) (records, error) {
	r := records{zone: zone}
	in := &route53.ListResourceRecordSetsInput{HostedZoneId: &zone, StartRecordName: aws.String(cluster.Domain() + "."), MaxItems: aws.Int32(20)}
	for {
		out, err := c.route53.ListResourceRecordSets(ctx, in)
		if err != nil {
			return r, explain(err)
		}
		for _, set := range out.ResourceRecordSets {
			switch name := plainName(set.Name); {
			case name == platform.ClaimName(cluster) && set.Type == types.RRTypeTxt:
				r.claimed = &set
				// Part of a claim is none: it would not say which records it covers.
				if claim := platform.ParseClaim(valuesOf(set)); claim.Address != "" && claim.Mark.Domain() == cluster.Domain() {
					r.claim = claim
				}
			case slices.Contains(platform.DNSNames(cluster), name) && (set.Type == types.RRTypeA || set.Type == types.RRTypeCname):
				r.pointers = append(r.pointers, set)
			}
		}
		if !out.IsTruncated || !strings.HasSuffix("."+plainName(out.NextRecordName), "."+cluster.Domain()) {
			r.Object = platform.Object{Type: typeRecords, ID: recordsID(zone, cluster), Mark: r.claim.Mark, Region: r.claim.Region}
			return r, nil
		}
		in.StartRecordName, in.StartRecordType, in.StartRecordIdentifier = out.NextRecordName, out.NextRecordType, out.NextRecordIdentifier
	}
}

// owns reports whether a record is still what the claim says the cluster made.
func (r records) owns(set types.ResourceRecordSet) bool {
	return set.Type == types.RRTypeA && set.SetIdentifier == nil && slices.Equal(valuesOf(set), []string{r.claim.Address})
}

// conflict names what keeps the cluster from having its records.
func (r records) conflict(cluster platform.Cluster) error {
	if other := r.claim.Mark.Cluster; other.InfraID != "" && other.InfraID != cluster.InfraID {
		return &platform.NameTakenError{Other: other, Region: r.claim.Region}
	}
	var foreign []string
	if r.claimed != nil && r.claim.Mark.InfraID == "" {
		foreign = append(foreign, describeSet(*r.claimed))
	}
	for _, set := range r.pointers {
		if !r.owns(set) {
			foreign = append(foreign, describeSet(set))
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	return fmt.Errorf("hosted zone %s holds %s, which this cluster did not make and will not overwrite; remove that, or use another name",
		r.zone, strings.Join(foreign, " and "))
}

// pointAt lists the changes that make every name, and the claim, hold the address. It deletes exactly
// what was read, so Route 53 refuses the whole batch if anyone has written since.
func (r records) pointAt(claim platform.Claim) []types.Change {
	var changes []types.Change
	mark, address := claim.Mark, claim.Address
	moved := r.claimed == nil || r.claim.Address != address
	if moved {
		changes = append(r.removal(), creation(platform.ClaimName(mark.Cluster), types.RRTypeTxt, claim.Values()...))
	}
	for _, name := range platform.DNSNames(mark.Cluster) {
		if moved || !slices.ContainsFunc(r.pointers, func(set types.ResourceRecordSet) bool { return plainName(set.Name) == name }) {
			changes = append(changes, creation(name, types.RRTypeA, address))
		}
	}
	return changes
}

// removal lists the changes that delete the claim and the records that it covers.
func (r records) removal() []types.Change {
	if r.claimed == nil {
		return nil
	}
	changes := []types.Change{{Action: types.ChangeActionDelete, ResourceRecordSet: r.claimed}}
	for _, set := range r.pointers {
		if r.owns(set) {
			changes = append(changes, types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: &set})
		}
	}
	return changes
}

func creation(name string, typ types.RRType, values ...string) types.Change {
	set := &types.ResourceRecordSet{Name: aws.String(name + "."), Type: typ, TTL: aws.Int64(platform.DNSTTL)}
	for _, value := range values {
		set.ResourceRecords = append(set.ResourceRecords, types.ResourceRecord{Value: aws.String(value)})
	}
	return types.Change{Action: types.ChangeActionCreate, ResourceRecordSet: set}
}

func valuesOf(set types.ResourceRecordSet) []string {
	var values []string
	for _, record := range set.ResourceRecords {
		values = append(values, aws.ToString(record.Value))
	}
	return values
}

func describeSet(set types.ResourceRecordSet) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", plainName(set.Name), set.Type, strings.Join(valuesOf(set), " ")))
}
