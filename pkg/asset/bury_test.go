package asset_test

import (
	"context"
	"slices"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

// withCluster leaves one of everything that Bury tells apart.
func withCluster(t *testing.T, store *fake.Store) {
	store.Put("install-config.yaml", "the user's")
	wantOffer(t, store, "edited", "ours", "ours")
	wantOffer(t, store, "unedited", "ours", "ours")
	_, err := ensure(t, store, "ours")
	must(t, err)
	store.Put("edited", "the user's")
	store.Put("auth/key", "the user's")
	must(t, inStep(t, store, func(ctx context.Context, s *asset.Step) error {
		must(t, s.Save(ctx, "infra-id"))
		return s.Update(ctx, func(state *asset.State) {
			state.Record(asset.Resource{Name: "vpc", ID: "vpc-1"})
			state.Intents = append(state.Intents, asset.Intent{Name: "vm"})
		})
	}))
}

func TestKilledBuryEndsTheSameWhenRepeated(t *testing.T) {
	bury := func(t *testing.T, store *fake.Store) error {
		_, err := open(t, store).Bury(t.Context())
		return err
	}
	killAtEverySwap(t, withCluster, bury, func(t *testing.T, store *fake.Store) {
		ledger := open(t, store)
		var want []string
		if len(ledger.State().Files) > 0 {
			want = []string{"edited"}
		}
		if edited, err := ledger.Bury(t.Context()); err != nil || !slices.Equal(edited, want) {
			t.Errorf("kept %q, %v, want %q", edited, err, want)
		}
		wantFiles(t, store, asset.StateFile, "edited", "install-config.yaml")
		state := open(t, store).State()
		if state.Phase != asset.PhaseDestroyed || len(state.Resources)+len(state.Intents)+len(state.Files) > 0 || state.Assets["only"] == nil {
			t.Errorf("not a tombstone that still knows its infra ID: %+v", state)
		}
	})
}

func TestKilledRestartStartsAfreshAndKeepsEdits(t *testing.T) {
	restart := func(t *testing.T, store *fake.Store) error { return open(t, store).Restart(t.Context()) }
	killAtEverySwap(t, withCluster, restart, func(t *testing.T, store *fake.Store) {
		// The next cluster's first file is written through the very ledger that restarted, as in a real run.
		ledger := open(t, store)
		must(t, ledger.Restart(t.Context()))
		if state := ledger.State(); state.Phase != "" || state.Legacy() || len(state.Assets)+len(state.Resources) > 0 {
			t.Errorf("not an empty state: %+v", state)
		}
		must(t, graphOf(t, newNode("next", func(ctx context.Context, s *asset.Step) error {
			_, err := s.Offer(ctx, asset.File{Name: "unedited", Content: []byte("v1")})
			return err
		})).Apply(t.Context(), ledger, nil))

		wantOffer(t, store, "unedited", "v2", "v2")
		_, err := offer(t, store, "edited", "ours")
		wantError(t, err, "is not overwritten")
		if key, err := ensure(t, store, "new"); err != nil || key != "new" {
			t.Errorf("the next cluster's key is %q, %v", key, err)
		}
	})
}
