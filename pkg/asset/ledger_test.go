package asset_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

const legacyState = `{"resources": [{"name": "vpc", "type": "aws_vpc", "provider": "aws", "id": "vpc-1", "extra": 1}]}`

func storeWith(state string) *fake.Store {
	store := &fake.Store{}
	store.Put(asset.StateFile, state)
	return store
}

func record(id string) func(*asset.State) {
	return func(state *asset.State) { state.Record(asset.Resource{Name: "vpc", ID: id}) }
}

func TestUnreadableStateIsRefusedAndLeftAlone(t *testing.T) {
	for state, want := range map[string]string{
		`{"version": 2, "resources": {"new": "shape"}}`: "use a newer microshift-installer",
		``:                                    "damaged",
		`null`:                                "no list of resources",
		`{"version": 1}`:                      "no list of resources",
		`{"version": 1, "resources": [{"na`:   "damaged",
		`{"version": 1, "resources": []} {}`:  "damaged",
		`{"version": 1, "resources": "vpc"}`:  "damaged",
		`{"version": 0, "resources": []}`:     "no format version 0",
		`{"resources": [], "intents": [{}]}`:  "lost its format version",
		`{"version":1,"resources":[],"x": 1}`: `unknown field "x"`,
	} {
		store := storeWith(state)
		_, err := asset.Open(t.Context(), store)
		wantError(t, err, want)
		if _, damaged := errors.AsType[*asset.DamagedError](err); damaged == strings.Contains(want, "newer") || store.Swaps() > 0 {
			t.Errorf("%s: damaged is %t after %d writes", state, damaged, store.Swaps())
		}
	}
}

func TestDamagedRecordIsNamed(t *testing.T) {
	_, err := open(t, storeWith(`{"version": 1, "resources": [], "assets": {"scope": 5}}`)).State().Load("scope", new(string))
	wantError(t, err, "is damaged and was left as it is: the record of scope")
}

func TestLegacyStateIsReadAndLeftAlone(t *testing.T) {
	store := storeWith(legacyState)
	state := open(t, store).State()
	if vpc, _ := state.Resource("vpc"); !state.Legacy() || vpc.ID != "vpc-1" || vpc.Type != "aws_vpc" || store.Swaps() > 0 {
		t.Errorf("read %+v with %d writes", state, store.Swaps())
	}
}

func TestLegacyStateStaysLegacyUntilBuried(t *testing.T) {
	store := storeWith(legacyState)
	must(t, open(t, store).Update(t.Context(), func(s *asset.State) { s.Phase = asset.PhaseDestroying }))
	ledger := open(t, store)
	if !ledger.State().Legacy() {
		t.Error("unmarked resources now pass for marked ones")
	}
	_, err := ledger.Bury(t.Context())
	must(t, err)
	if state := open(t, store).State(); state.Legacy() || state.Phase != asset.PhaseDestroyed {
		t.Errorf("not a tombstone that create accepts: %+v", state)
	}
}

func TestSecondWriterLosesAndKeepsItsOldState(t *testing.T) {
	store := &fake.Store{}
	must(t, open(t, store).Update(t.Context(), record("vpc-0")))
	first, second := open(t, store), open(t, store)
	must(t, first.Update(t.Context(), record("vpc-1")))
	if err := second.Update(t.Context(), record("vpc-2")); !errors.Is(err, asset.ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
	stored, _ := open(t, store).State().Resource("vpc")
	if believed, _ := second.State().Resource("vpc"); stored.ID != "vpc-1" || believed.ID != "vpc-0" {
		t.Errorf("the store has %s and the loser %s", stored.ID, believed.ID)
	}
}

func TestStateAloneConfirmsNoGuessAtASecret(t *testing.T) {
	digest := func(store asset.Store) (sum string) {
		must(t, inStep(t, store, func(ctx context.Context, s *asset.Step) error {
			sum = s.Digest([]byte("password"))
			return s.Save(ctx, sum)
		}))
		return sum
	}
	store := &fake.Store{}
	first := digest(store)
	if again, guess := digest(store), digest(storeWith(store.Files()[asset.StateFile])); again != first || guess == first {
		t.Errorf("digest %s, then %s, and %s from the state alone", first, again, guess)
	}
}

func TestSizeLimitCountsTheFilesOfEarlierRuns(t *testing.T) {
	store, half := &fake.Store{}, strings.Repeat("x", asset.MaxStoreSize/2)
	wantOffer(t, store, "first", half, half)
	if _, err := offer(t, store, "second", half); err == nil || store.Files()["second"] != "" {
		t.Fatalf("the store grew past its limit: %v", err)
	}
	wantError(t, open(t, store).Update(t.Context(), record(half)), "past their limit")
	wantOffer(t, store, "first", "y"+half, "y"+half)
}

func TestLargeEditDoesNotBlockADestroy(t *testing.T) {
	store := &fake.Store{}
	withCluster(t, store)
	store.Put("edited", strings.Repeat("x", asset.MaxStoreSize))
	_, err := open(t, store).Bury(t.Context())
	must(t, err)
	wantFiles(t, store, asset.StateFile, "edited", "install-config.yaml")
}
