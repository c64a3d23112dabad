package installer

import (
	"context"
	"errors"
	"fmt"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/destroy"
)

// legacy deletes the IDs that a state without a format version lists. Nothing else unmarked is ever deleted.
// The file stays as it is until all are gone, since it is the only trace of them.
func (d *destruction) legacy(ctx context.Context, ledger *asset.Ledger) error {
	q, err := d.query()
	if errors.Is(err, ErrNoState) {
		return fmt.Errorf("%s has no format version and so names no region; put its install-config beside it", asset.StateFile)
	} else if err != nil {
		return err
	}
	if err := d.connect(ctx, q.Provider, q.location()); err != nil {
		return err
	}
	d.result.Sought = "what " + asset.StateFile + " lists"
	kinds, unknown := destroy.Listed(d.cloud.Kinds(), ledger.State().Resources)
	var problems []error
	for _, entry := range unknown {
		problems = append(problems, fmt.Errorf("%s lists %q, of type %q and ID %q, which this installer cannot delete; delete it yourself, and remove its entry",
			asset.StateFile, entry.Name, entry.Type, entry.ID))
	}

	// A failure here would be one of the search that follows, too.
	marked, _ := platform.Search(ctx, kinds, platform.Selector{})
	for _, o := range marked {
		d.emit(asset.Warning, o.Type, fmt.Sprintf("left %s alone, because it now belongs to cluster %s", o, o.Mark.InfraID))
	}
	problems = append(problems, d.remove(ctx, kinds, platform.Selector{Unmarked: true}, nil))
	if err := errors.Join(problems...); err != nil {
		return fail.As(fail.Infrastructure, err)
	}
	if len(d.result.Deleted) == 0 && len(ledger.State().Resources) > 0 {
		d.emit(asset.Warning, "state", asset.StateFile+" names no account, so it is kept in case these credentials are for another; if they are right, delete it")
		return nil
	}
	return d.bury(ctx, ledger)
}
