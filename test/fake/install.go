package fake

import (
	"context"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/destroy"
)

// Install is a cluster's config and directory. Each of its methods is a run of its own, which
// knows of earlier ones only through the Store and the Cloud.
type Install struct {
	Cloud   *Cloud
	Store   *Store
	Cluster platform.Cluster
	// Size is the machine's, Range the network's, Zone the subnet's, and Label is on every item.
	Size, Range, Zone, Label string
	Recreate                 bool
	Observer                 asset.Observer
}

// NewInstall returns the cluster demo.example.com, not yet created, in an empty account.
func NewInstall(seed uint64) *Install {
	return &Install{
		Cloud: NewCloud(seed), Store: &Store{}, Size: "small",
		Cluster: platform.Cluster{InfraID: "demo-aaaaa", Name: "demo", BaseDomain: "example.com"},
	}
}

// Arm puts later runs on a fuse, or with nil takes them off it.
func (in *Install) Arm(fuse *Fuse) { in.Cloud.Fuse, in.Store.Fuse = fuse, fuse }

// Items returns what truly exists of the cluster.
func (in *Install) Items() []Item { return in.Cloud.Items(in.Cluster.InfraID) }

// Plan returns what Create would do.
func (in *Install) Plan(ctx context.Context) ([]asset.Change, error) {
	graph, ledger, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	return graph.Plan(ctx, ledger, in.Observer)
}

// Create plans and applies.
func (in *Install) Create(ctx context.Context) error {
	graph, ledger, err := in.open(ctx)
	if err != nil {
		return err
	}
	if _, err := graph.Plan(ctx, ledger, in.Observer); err != nil {
		return err
	}
	return graph.Apply(ctx, ledger, in.Observer)
}

// Destroy deletes by the cluster's mark.
func (in *Install) Destroy(ctx context.Context) ([]platform.Object, error) {
	ledger, err := asset.Open(ctx, in.Store)
	if err != nil {
		return nil, err
	}
	return destroy.Run(ctx, destroy.Options{
		Kinds: in.Cloud.Kinds(), Selector: platform.Scope{Cluster: in.Cluster}.Selector(),
		Ledger: ledger, Window: platform.DefaultWindow, Observer: in.Observer.Serial(),
	})
}

func (in *Install) open(ctx context.Context) (*asset.Graph, *asset.Ledger, error) {
	where := &scope{asset.NewBase[platform.Scope](platform.ScopeName)}
	where.Set(platform.Scope{Cluster: in.Cluster, Provider: "fake"})
	site := &platform.Site{Scope: where, Kinds: in.Cloud.Kinds(), Window: platform.DefaultWindow, Recreate: in.Recreate}

	declare := func(def platform.Definition, spec Spec, uses ...asset.Of[Item]) asset.Of[Item] {
		def.Type, spec.Label = def.Name, in.Label
		for _, parent := range uses {
			def.Needs = append(def.Needs, parent)
		}
		return platform.NewAsset(site, def, resource{cloud: in.Cloud, typ: def.Type, spec: spec, uses: uses})
	}
	network := declare(platform.Definition{Name: Network}, Spec{Size: in.Range})
	address := declare(platform.Definition{Name: Address}, Spec{})
	subnet := declare(platform.Definition{Name: Subnet}, Spec{Zone: in.Zone}, network)
	machine := declare(platform.Definition{Name: Machine, Idempotent: true, Loss: "its data"}, Spec{Size: in.Size}, subnet, address)

	graph, err := asset.NewGraph(platform.Settle(site, platform.Infrastructure{
		Machine: []asset.Asset{machine},
		Locate:  func(s *asset.Step) platform.Machine { return platform.Machine{ID: asset.Get(s, machine).ID} },
	}))
	if err != nil {
		return nil, nil, err
	}
	ledger, err := asset.Open(ctx, in.Store)
	return graph, ledger, err
}

type scope struct{ asset.Base[platform.Scope] }

func (a *scope) Generate(ctx context.Context, s *asset.Step) error {
	return s.Save(ctx, asset.Output(a))
}
