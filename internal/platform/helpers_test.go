package platform_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

func stateOf(t *testing.T, in *fake.Install) asset.State {
	t.Helper()
	ledger, err := asset.Open(t.Context(), in.Store)
	must(t, err)
	return ledger.State()
}

func itemOf(t *testing.T, in *fake.Install, typ string) fake.Item {
	t.Helper()
	items := slices.DeleteFunc(in.Items(), func(item fake.Item) bool { return item.Type != typ })
	if len(items) != 1 {
		t.Fatalf("want one %s, have %v", typ, items)
	}
	return items[0]
}

// wantSettled checks what a create that succeeds promises.
func wantSettled(t *testing.T, in *fake.Install) {
	t.Helper()
	state := stateOf(t, in)
	for _, kind := range in.Cloud.Kinds() {
		item := itemOf(t, in, kind.Type)
		if recorded, _ := state.Resource(kind.Type); recorded.ID != item.ID || item.Label != in.Label {
			t.Errorf("%s has label %q, want %q, and the state has ID %q", item.Object, item.Label, in.Label, recorded.ID)
		}
	}
	if len(state.Intents) > 0 {
		t.Errorf("open intents: %+v", state.Intents)
	}
}

// onCreate stands in for the creates of one type, which it counts from 1.
func onCreate(in *fake.Install, typ string, answer func(n int32, apply func() error) error) {
	var count atomic.Int32
	in.Cloud.Intercept = func(call fake.Call, apply func() error) error {
		if call.Verb == fake.Create && call.Type == typ {
			return answer(count.Add(1), apply)
		}
		return apply()
	}
}

func creates(in *fake.Install, typ string) int {
	return len(slices.DeleteFunc(in.Cloud.Calls(fake.Create), func(call fake.Call) bool { return call.Type != typ }))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}
