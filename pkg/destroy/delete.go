package destroy

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/wait"
	"cluster-install.io/microshift-installer/pkg/asset"
)

// object follows one resource across rounds.
type object struct {
	platform.Object
	began time.Time
	gone  bool
}

func (d *destroyer) deleteAll(ctx context.Context, kind platform.Kind, found []platform.Object) []error {
	errs := make([]error, len(found))
	var wg sync.WaitGroup
	for i, listed := range found {
		// A search can go on showing what has been deleted.
		if o := d.track(listed); !o.gone {
			wg.Go(func() {
				if err := d.delete(ctx, kind, o); err != nil {
					errs[i] = fmt.Errorf("%s: %w", o.Object, err)
				}
			})
		}
	}
	wg.Wait()
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

func (d *destroyer) delete(ctx context.Context, kind platform.Kind, o *object) error {
	err := kind.Delete(ctx, o.Object)
	switch outcome := platform.OutcomeOf(err); {
	case outcome == platform.Missing:
		// Gone, or too fresh to delete. The state keeps it, and a later search tells which.
		return nil
	case outcome == platform.Taken && d.idle() < d.Window:
		// What looks foreign may be ours, seen late or half gone.
		return wait.Again(err)
	case err != nil:
		return err
	}
	d.finish(o)
	if d.Ledger == nil {
		return nil
	}
	if err := d.Ledger.Update(ctx, func(state *asset.State) { platform.Forget(state, o.Object) }); err != nil {
		// The note only spares a wait, and a full disk must not keep the bill running.
		d.emit(o, asset.Debug, err.Error())
	}
	return nil
}

func (d *destroyer) track(listed platform.Object) *object {
	d.mu.Lock()
	defer d.mu.Unlock()
	// Where IDs are names, only the token tells a resource from the one that had its name before.
	same := func(o *object) bool {
		return o.Type == listed.Type && o.ID == listed.ID && o.Mark.Token == listed.Mark.Token
	}
	if i := slices.IndexFunc(d.objects, same); i >= 0 {
		return d.objects[i]
	}
	o := &object{Object: listed, began: time.Now()}
	d.objects = append(d.objects, o)
	d.emit(o, asset.Started, "deleting")
	return o
}

// seen reports whether an earlier round has listed the resource.
func (d *destroyer) seen(r asset.Resource) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.objects, func(o *object) bool { return o.Type == r.Type && o.ID == r.ID })
}

func (d *destroyer) finish(o *object) {
	d.mu.Lock()
	defer d.mu.Unlock()
	o.gone, d.progress = true, time.Now()
	d.emit(o, asset.Finished, "deleted")
}

// idle is the time since anything was deleted.
func (d *destroyer) idle() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	return time.Since(d.progress)
}

func (d *destroyer) emit(o *object, kind asset.EventKind, message string) {
	d.Observer.Emit(asset.Event{Pass: asset.Destroying, Kind: kind, Asset: o.String(), Message: message, Elapsed: time.Since(o.began)})
}
