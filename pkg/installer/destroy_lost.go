package installer

import (
	"context"
	"encoding/json"
	"fmt"

	"cluster-install.io/microshift-installer/internal/identity"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/cluster"
)

// LostStateError is a store that has had a cluster, and has lost its state.
type LostStateError struct{ InfraID string }

func (e *LostStateError) Error() string {
	return fmt.Sprintf("%s is missing, though %s says that this directory holds cluster %s; restore the file, or destroy that cluster",
		asset.StateFile, cluster.MetadataFile, e.InfraID)
}

// lostScope returns the cluster that a store without a state still names, if it does.
func lostScope(ctx context.Context, store asset.Store) (platform.Scope, bool) {
	raw, _ := store.Read(ctx, cluster.MetadataFile)
	m, err := cluster.ParseMetadata(raw)
	return platform.Scope{
		Cluster:  platform.Cluster{InfraID: m.InfraID, Name: m.ClusterName, BaseDomain: m.BaseDomain},
		Provider: m.Platform, Location: platform.Location{Account: m.Location.Account, Region: m.Location.Region}, DNS: m.DNS,
	}, err == nil && m.InfraID != ""
}

// lost is a search by name that knows the infra ID and the account, and leaves a tombstone as usual.
func (d *destruction) lost(ctx context.Context, ledger *asset.Ledger, scope platform.Scope) error {
	if err := d.Meant.agrees(scope); err != nil {
		return err
	}
	scope.DNS = scope.DNS && !d.Meant.NoDNS
	if err := d.connectTo(ctx, scope); err != nil {
		return err
	}
	if err := d.removeConfirmed(ctx, scope, nil); err != nil || d.DryRun {
		return err
	}
	record, err := json.Marshal(scope)
	if err != nil {
		return err
	}
	if err := ledger.Update(ctx, func(state *asset.State) {
		state.Phase, state.Assets[platform.ScopeName] = asset.PhaseDestroyed, record
		for _, name := range []string{cluster.MetadataFile, cluster.KubeconfigFile, cluster.KnownHostsFile, identity.LoginKeyFile, identity.HostKeyFile} {
			state.Files[name] = asset.FileRecord{Credential: true}
		}
		// Nothing says whether it was edited, so it is kept.
		state.Files[providers()[scope.Provider].machines.Format.FileName()] = asset.FileRecord{}
	}); err != nil {
		return err
	}
	return d.bury(ctx, ledger)
}
