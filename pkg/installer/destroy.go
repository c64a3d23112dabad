package installer

import (
	"context"
	"errors"
	"fmt"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/internal/identity"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/cluster"
	"cluster-install.io/microshift-installer/pkg/destroy"
)

// ErrNoState is a store that knows of no cluster.
var ErrNoState = errors.New("there is no " + asset.StateFile)

// DestroyOptions says what to destroy.
type DestroyOptions struct {
	// Store must have no other writer.
	Store    asset.Store
	World    World
	Observer asset.Observer
}

// Destroyed is what Destroy did.
type Destroyed struct {
	InfraID string `json:"infraID,omitempty"`
	// Account and Region are where it searched. They are empty if the cluster never reached the cloud.
	Account string     `json:"account,omitempty"`
	Region  string     `json:"region,omitempty"`
	Deleted []Resource `json:"deleted"`
	// KeptFiles were generated, and then edited by the user.
	KeptFiles []string `json:"keptFiles,omitempty"`
}

// Destroy removes a store's cluster. Without an error, a fresh search has found nothing of it.
func Destroy(ctx context.Context, opts DestroyOptions) (Destroyed, error) {
	opts.Observer = opts.Observer.Serial()
	result := Destroyed{Deleted: []Resource{}}
	ledger, err := asset.Open(ctx, opts.Store)
	if err != nil {
		return result, err
	}
	if !ledger.Exists() {
		return result, ErrNoState
	}
	state := ledger.State()
	if state.Legacy() {
		return result, fmt.Errorf("%s has no format version, so its resources carry no mark to find them by", asset.StateFile)
	}
	ids, err := identity.Recorded(state)
	if err != nil {
		return result, err
	}
	result.InfraID = ids.InfraID

	// The scope is recorded before the first write, so without one there is nothing in the cloud.
	var scope platform.Scope
	reached, err := state.Load(platform.ScopeName, &scope)
	if err != nil {
		return result, err
	}
	if !reached && len(state.Resources)+len(state.Intents) > 0 {
		return result, &asset.DamagedError{Err: errors.New("it lists resources, and not where they are")}
	}
	if reached {
		result.Account, result.Region = scope.Account, scope.Region
		gone, err := destroyScope(ctx, opts, ledger, scope)
		result.Deleted = resourcesOf(gone)
		if err != nil {
			return result, fail.As(fail.Infrastructure, err)
		}
	}
	result.KeptFiles, err = ledger.Bury(ctx)
	return result, err
}

func destroyScope(ctx context.Context, opts DestroyOptions, ledger *asset.Ledger, scope platform.Scope) ([]platform.Object, error) {
	if scope.InfraID == "" {
		return nil, &asset.DamagedError{Err: errors.New("it has no infra ID")}
	}
	p, err := providerNamed(scope.Provider)
	if err != nil {
		return nil, err
	}
	cloud, err := p.open(ctx, opts.World, scope.Region, opts.Observer)
	if err != nil {
		return nil, err
	}
	account, err := cloud.Account(ctx)
	if err != nil {
		return nil, err
	}
	if err := scope.CheckAccount(account); err != nil {
		return nil, err
	}
	if state := ledger.State(); state.Phase == "" {
		if err := ledger.Update(ctx, func(s *asset.State) { s.Phase = asset.PhaseDestroying }); err != nil {
			// A full disk must not keep the bill running.
			opts.Observer.Emit(asset.Event{Pass: asset.Destroying, Kind: asset.Warning, Asset: "state", Message: err.Error()})
		}
	}
	unregister(ctx, opts, ledger)
	return destroy.Run(ctx, destroy.Options{
		Kinds: cloud.Kinds(), Selector: scope.Selector(), Ledger: ledger, Window: opts.World.window(), Observer: opts.Observer,
	})
}

// unregister only warns when it fails: the VM is to go regardless.
func unregister(ctx context.Context, opts DestroyOptions, ledger *asset.Ledger) {
	state := ledger.State()
	if _, exists := state.Resource(platform.MachineName); !exists || !cluster.MayBeRegistered(state) {
		return
	}
	emit := func(kind asset.EventKind, message string) {
		opts.Observer.Emit(asset.Event{Pass: asset.Destroying, Kind: kind, Asset: "subscription", Message: message})
	}
	emit(asset.Started, "unregistering")
	route, err := opts.World.route()
	if err == nil {
		err = cluster.Unregister(ctx, opts.Store, ledger, route)
	}
	if err == nil {
		emit(asset.Finished, "unregistered")
		return
	}
	emit(asset.Stopped, "")
	if ctx.Err() == nil {
		emit(asset.Warning, fmt.Sprintf("the node could not be unregistered (%v); remove it at console.redhat.com/insights/inventory", err))
	}
}

func resourcesOf(objects []platform.Object) []Resource {
	resources := []Resource{}
	for _, o := range objects {
		resources = append(resources, Resource{Name: o.Mark.Asset, Type: o.Type, ID: o.ID})
	}
	return resources
}
