package aws

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/wait"
	"cluster-install.io/microshift-installer/pkg/asset"
)

type recordsSpec struct {
	Zone    string `json:"hostedZone"`
	Address string `json:"address"`
}

func (recordsSpec) Fixed() map[string]string { return map[string]string{"manageDNS": "true"} }

// lastChange is the asset's record: the change that is not known to be in sync yet.
type lastChange struct {
	Pending string `json:"pendingChange,omitempty"`
}

type recordsResource struct {
	builder
	zone    asset.Of[hostedZone]
	address asset.Of[address]
}

func (b builder) records(zone asset.Of[hostedZone], address asset.Of[address]) asset.Of[records] {
	def := platform.Definition{Name: "dns", Type: typeRecords, Needs: []asset.Asset{zone, address}}
	return platform.NewAsset(b.site, def, recordsResource{b, zone, address})
}

func (r recordsResource) Spec(s *asset.Step) recordsSpec {
	return recordsSpec{Zone: asset.Get(s, r.zone).id, Address: asset.Get(s, r.address).ip}
}

func (r recordsResource) claim(mark platform.Mark, spec recordsSpec) platform.Claim {
	return platform.Claim{Mark: mark, Address: spec.Address, Region: r.config.Region}
}

// Find also refuses names that are not free, since it has read them anyway.
func (r recordsResource) Find(ctx context.Context, selector platform.Selector) ([]records, error) {
	found, _, err := r.findRecords(ctx, selector)
	for i, zone := range found {
		if err == nil && (i == 0 || selector.Matches(zone.Mark)) {
			err = zone.conflict(selector.Cluster)
		}
	}
	return found, err
}

func (r recordsResource) Create(ctx context.Context, s *asset.Step, in platform.Intent[recordsSpec]) (records, error) {
	made := records{zone: in.Spec.Zone}
	err := r.change(ctx, s, made.zone, made.pointAt(r.claim(in.Mark, in.Spec)))
	if is(err, "InvalidChangeBatch") {
		// Someone has taken a name since Plan, or an earlier call of ours did work.
		if now, readErr := r.readRecords(ctx, made.zone, in.Mark.Cluster); readErr == nil && now.conflict(in.Mark.Cluster) != nil {
			err = now.conflict(in.Mark.Cluster)
		}
		return made, &platform.Fault{Outcome: platform.Taken, Err: err}
	}
	made.Object, made.complete = platform.Object{Type: typeRecords, ID: recordsID(made.zone, in.Mark.Cluster), Mark: in.Mark}, true
	return made, err
}

func (r recordsResource) Converge(s *asset.Step, want, _ recordsSpec, have records) []platform.Fix {
	var fixes []platform.Fix
	if !have.complete && len(have.pointAt(r.claim(have.Mark, want))) > 0 {
		fixes = append(fixes, platform.Fix{What: "pointing the records at the address", Do: func(ctx context.Context) error {
			now, err := r.readRecords(ctx, have.zone, have.Mark.Cluster)
			if err == nil {
				err = now.conflict(have.Mark.Cluster)
			}
			if err != nil {
				return err
			}
			return r.change(ctx, s, have.zone, now.pointAt(r.claim(have.Mark, want)))
		}})
	}
	var last lastChange
	if _, err := s.Load(&last); err != nil || last.Pending != "" || len(fixes) > 0 {
		fixes = append(fixes, platform.Fix{What: "waiting for Route 53 to serve the records", Do: func(ctx context.Context) error {
			return r.awaitSync(ctx, s)
		}})
	}
	return fixes
}

func (r recordsResource) change(ctx context.Context, s *asset.Step, zone string, changes []types.Change) error {
	if len(changes) == 0 {
		return nil
	}
	id, err := r.submit(ctx, zone, changes)
	if err != nil {
		return err
	}
	return s.Save(ctx, lastChange{Pending: id})
}

func (c *cloud) submit(ctx context.Context, zone string, changes []types.Change) (string, error) {
	out, err := c.route53.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{
		HostedZoneId: &zone, ChangeBatch: &types.ChangeBatch{Changes: changes},
	})
	if err != nil {
		return "", explain(err)
	}
	return aws.ToString(out.ChangeInfo.Id), nil
}

func (r recordsResource) awaitSync(ctx context.Context, s *asset.Step) error {
	var last lastChange
	if _, err := s.Load(&last); err != nil || last.Pending == "" {
		return err
	}
	out, err := r.route53.GetChange(ctx, &route53.GetChangeInput{Id: &last.Pending})
	// Route 53 forgets a change only long after it is in sync.
	if err := unless(explain(err), "NoSuchChange"); err != nil {
		return err
	}
	if out != nil && out.ChangeInfo.Status != types.ChangeStatusInsync {
		return wait.Pending("change %s is still %s", last.Pending, out.ChangeInfo.Status)
	}
	return s.Save(ctx, lastChange{})
}

// deleteRecords does not wait for the change to spread: once accepted, it cannot be lost.
func (c *cloud) deleteRecords(ctx context.Context, o platform.Object) error {
	if o.Mark.InfraID == "" {
		return c.deleteLegacyRecord(ctx, o.ID)
	}
	zone, _, _ := strings.Cut(o.ID, "_")
	now, err := c.readRecords(ctx, zone, o.Mark.Cluster)
	if err != nil || now.Mark.InfraID != o.Mark.InfraID {
		return err
	}
	if _, err := c.submit(ctx, zone, now.removal()); err != nil {
		return err
	}
	for _, set := range now.pointers {
		if !now.owns(set) {
			c.observe.Emit(asset.Event{Pass: asset.Destroying, Kind: asset.Warning, Asset: typeRecords,
				Message: fmt.Sprintf("left %s in place, because someone has pointed it elsewhere", describeSet(set))})
		}
	}
	return nil
}
