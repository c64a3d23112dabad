package platform

import (
	"context"
	"fmt"
	"slices"

	"cluster-install.io/microshift-installer/pkg/asset"
)

// NameTakenError is a name and domain that another cluster has.
type NameTakenError struct {
	Other Cluster
	// Region is empty if it is the one searched.
	Region string
}

func (e *NameTakenError) Error() string {
	return fmt.Sprintf("a cluster named %s exists already, with infra ID %s; choose another name, or destroy that one", e.Other.Domain(), e.Other.InfraID)
}

// unique refuses a name and domain that another cluster has. Two runs can both pass its Plan. With
// DNS, the claim then lets one through. Without, each looks again once its VM runs, and yields if it sees the other.
type unique struct {
	asset.Base[struct{}]
	site *Site
}

type nameRecord struct {
	Held bool `json:"held"`
}

func newUnique(site *Site, infra Infrastructure) asset.Asset {
	return &unique{Base: asset.NewBase[struct{}]("name-check", slices.Concat([]asset.Asset{site.Scope}, infra.Machine)...), site: site}
}

func (a *unique) Plan(ctx context.Context, s *asset.Step) (asset.Change, error) {
	if asset.Get(s, a.site.Scope).DNS && len(s.State().Resources) > 0 {
		// What the loser of a race has left must not keep the winner from resuming.
		return asset.Change{}, nil
	}
	return asset.Change{}, a.check(ctx, s)
}

func (a *unique) Generate(ctx context.Context, s *asset.Step) error {
	if asset.Get(s, a.site.Scope).DNS {
		return nil
	}
	if err := a.check(ctx, s); err != nil {
		return err
	}
	return s.Save(ctx, nameRecord{Held: true})
}

func (a *unique) check(ctx context.Context, s *asset.Step) error {
	var record nameRecord
	if _, err := s.Load(&record); err != nil || record.Held {
		return err
	}
	ours := asset.Get(s, a.site.Scope).Cluster
	if err := s.Err(); err != nil {
		return err
	}
	found, err := Search(ctx, a.site.Kinds, Selector{Mark: Mark{Cluster: Cluster{Name: ours.Name, BaseDomain: ours.BaseDomain}}})
	for _, object := range found {
		if object.Mark.InfraID != ours.InfraID {
			return &NameTakenError{Other: object.Mark.Cluster, Region: object.Region}
		}
	}
	return err
}
