package fake

import (
	"context"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

// resource is any of the cloud's types, as a platform would declare it.
type resource struct {
	cloud *Cloud
	typ   string
	spec  Spec
	uses  []asset.Of[Item]
}

func (r resource) Spec(s *asset.Step) Spec {
	spec := r.spec
	for _, parent := range r.uses {
		spec.Uses = append(spec.Uses, asset.Get(s, parent).ID)
	}
	return spec
}

func (r resource) Find(context.Context, platform.Selector) ([]Item, error) {
	return r.cloud.list(r.typ)
}

// Create loses the reply if ctx ends meanwhile, as an HTTP client would.
func (r resource) Create(ctx context.Context, _ *asset.Step, intent platform.Intent[Spec]) (Item, error) {
	item, err := r.cloud.create(r.typ, intent.Mark, intent.Spec)
	if ctx.Err() != nil {
		return Item{}, ctx.Err()
	}
	return item, err
}

func (r resource) Outdated(_ *asset.Step, want Spec, have Item) bool { return have.Zone != want.Zone }

func (r resource) Converge(_ *asset.Step, want, _ Spec, have Item) []platform.Fix {
	if have.Label == want.Label {
		return nil
	}
	return []platform.Fix{{What: "relabelling", Do: func(context.Context) error {
		return r.cloud.change(Relabel, have.Object, func(item *Item) error {
			item.Label = want.Label
			return nil
		})
	}}}
}
