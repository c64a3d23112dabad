package asset_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

func offer(t *testing.T, store asset.Store, name, content string) (stands string, err error) {
	t.Helper()
	err = inStep(t, store, func(ctx context.Context, s *asset.Step) error {
		got, err := s.Offer(ctx, asset.File{Name: name, Content: []byte(content)})
		stands = string(got)
		return err
	})
	return stands, err
}

func ensure(t *testing.T, store asset.Store, fresh string) (stands string, err error) {
	t.Helper()
	err = inStep(t, store, func(ctx context.Context, s *asset.Step) error {
		got, err := s.Ensure(ctx, "auth/key", func() ([]byte, error) { return []byte(fresh), nil })
		stands = string(got)
		return err
	})
	return stands, err
}

func wantOffer(t *testing.T, store *fake.Store, name, content, want string) {
	t.Helper()
	if got, err := offer(t, store, name, content); err != nil || got != want || store.Files()[name] != want {
		t.Fatalf("offering %q gave %q, %v and left %q, want %q", content, got, err, store.Files()[name], want)
	}
}

func wantFiles(t *testing.T, store *fake.Store, want ...string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(store.Files())); !slices.Equal(got, want) {
		t.Errorf("files %q, want %q", got, want)
	}
}

// killAtEverySwap kills an action just before and just after each of its writes in turn, and checks what is left.
func killAtEverySwap(t *testing.T, prepare func(*testing.T, *fake.Store), action func(*testing.T, *fake.Store) error, check func(*testing.T, *fake.Store)) {
	for point, blown := 0, true; blown; point++ {
		store, fuse := &fake.Store{}, fake.BlowAfter(point)
		prepare(t, store)
		store.Fuse = fuse
		err := action(t, store)
		store.Fuse = nil
		if blown = fuse.Blown(); blown != errors.Is(err, fake.ErrKilled) || !blown && (err != nil || point == 0) {
			t.Fatalf("point %d: killed is %t, and the error is %v", point, blown, err)
		}
		t.Run(fmt.Sprint("point ", point), func(t *testing.T) { check(t, store) })
	}
}

func empty(*testing.T, *fake.Store) {}

func withV1(t *testing.T, store *fake.Store) { wantOffer(t, store, "file", "v1", "v1") }

func offerV2(t *testing.T, store *fake.Store) error {
	_, err := offer(t, store, "file", "v2")
	return err
}

func TestEditWinsUntilItsInputsChange(t *testing.T) {
	for _, edit := range []string{"edited", ""} {
		store := &fake.Store{}
		withV1(t, store)
		store.Put("file", edit)
		wantOffer(t, store, "file", "v1", edit)
		wantError(t, offerV2(t, store), "file has been edited")
		wantOffer(t, store, "file", "v1", edit)
	}
}

func TestFileThatWasNeverOursIsNotOverwritten(t *testing.T) {
	store := &fake.Store{}
	store.Put("file", "the user's")
	wantError(t, offerV2(t, store), "move it away")
	if got := store.Files()["file"]; got != "the user's" {
		t.Errorf("the file holds %q", got)
	}
}

func TestRepeatedOfferWritesNothing(t *testing.T) {
	store := &fake.Store{}
	withV1(t, store)
	before := store.Swaps()
	if withV1(t, store); store.Swaps() != before {
		t.Errorf("%d more writes", store.Swaps()-before)
	}
}

func TestKilledOfferNeverLooksLikeAnEdit(t *testing.T) {
	for _, prepare := range []func(*testing.T, *fake.Store){empty, withV1} {
		for _, next := range []string{"v1", "v2", "v3"} {
			killAtEverySwap(t, prepare, offerV2, func(t *testing.T, store *fake.Store) { wantOffer(t, store, "file", next, next) })
		}
		killAtEverySwap(t, prepare, offerV2, func(t *testing.T, store *fake.Store) {
			if edited, err := open(t, store).Bury(t.Context()); err != nil || len(edited) > 0 {
				t.Errorf("Bury kept %q: %v", edited, err)
			}
			wantFiles(t, store, asset.StateFile)
		})
	}
}

func TestEditAfterAKilledOfferLosesNeitherEditNorChange(t *testing.T) {
	killAtEverySwap(t, withV1, offerV2, func(t *testing.T, store *fake.Store) {
		edit := store.Files()["file"] + " edited"
		store.Put("file", edit)
		got, err := offer(t, store, "file", "v2")
		if err == nil && got != "v2 edited" {
			t.Errorf("%q stands in for v2", got)
		}
		if got := store.Files()["file"]; got != edit {
			t.Errorf("the edit became %q", got)
		}
	})
}

func TestKilledEnsureKeepsAKeyOnceWritten(t *testing.T) {
	first := func(t *testing.T, store *fake.Store) error {
		_, err := ensure(t, store, "first")
		return err
	}
	killAtEverySwap(t, empty, first, func(t *testing.T, store *fake.Store) {
		want, written := store.Files()["auth/key"]
		if !written {
			want = "second"
		}
		if got, err := ensure(t, store, "second"); err != nil || got != want || store.Files()["auth/key"] != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	})
	killAtEverySwap(t, empty, first, func(t *testing.T, store *fake.Store) {
		_, err := open(t, store).Bury(t.Context())
		must(t, err)
		wantFiles(t, store, asset.StateFile)
	})
}
