package aws

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

// findRecords looks in every zone that could hold them, in case a nearer one has been made since.
// Rights often end at the nearest zone, so it passes over a farther one that it may not read.
func (c *cloud) findRecords(ctx context.Context, selector platform.Selector) (found []records, unread []hostedZone, err error) {
	if !selector.DNS {
		return nil, nil, nil
	}
	zones, err := c.zonesFor(ctx, selector.Domain())
	for i, zone := range zones {
		switch one, err := c.readRecords(ctx, zone.id, selector.Cluster); {
		case err == nil:
			found = append(found, one)
		case i > 0 && is(err, "AccessDenied"):
			unread = append(unread, zone)
		case !is(err, "NoSuchHostedZone"):
			return nil, nil, err
		}
	}
	return found, unread, err
}

// listRecords says which zones it could not search, since an empty result is taken as proof.
func (c *cloud) listRecords(ctx context.Context, selector platform.Selector) ([]records, error) {
	found, unread, err := c.findRecords(ctx, selector)
	for _, zone := range unread {
		if _, said := c.unreadZones.LoadOrStore(zone.id, true); !said {
			c.observe.Emit(asset.Event{Kind: asset.Warning, Asset: typeRecords, Message: fmt.Sprintf(
				"these credentials cannot read the hosted zone %s (%s), so it was not searched for records of %s", zone.name, zone.id, selector.Domain())})
		}
	}
	return found, err
}

// strippedRecords fails while any record that has lost its claim points at the cluster's address.
func (c *cloud) strippedRecords(ctx context.Context, selector platform.Selector, recorded asset.Resource) error {
	spec, err := platform.Thaw[recordsSpec](recorded.Applied)
	if err != nil {
		return err
	}
	zone, _, _ := strings.Cut(recorded.ID, "_")
	now, err := c.readRecords(ctx, zone, selector.Cluster)
	if err != nil || now.Mark.InfraID != "" {
		return unless(err, "NoSuchHostedZone")
	}
	var stripped []string
	for _, set := range now.pointers {
		if slices.Contains(valuesOf(set), spec.Address) {
			stripped = append(stripped, describeSet(set))
		}
	}
	if len(stripped) == 0 {
		return nil
	}
	claim := platform.Claim{Mark: platform.Mark{Cluster: selector.Cluster, Asset: recorded.Name}, Address: spec.Address, Region: c.config.Region}
	return fmt.Errorf("the records %s have lost the mark of cluster %s, so they are not touched; delete them yourself, or restore the TXT record %s with the values %s",
		strings.Join(stripped, ", "), selector.InfraID, platform.ClaimName(selector.Cluster), strings.Join(claim.Values(), " "))
}
