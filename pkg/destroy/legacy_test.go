package destroy_test

import (
	"context"
	"slices"
	"testing"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/destroy"
	"cluster-install.io/microshift-installer/test/fake"
)

func TestLegacyListDeletesOnlyItsOwnUnmarkedIDs(t *testing.T) {
	fake.Run(t, 1, func(t *testing.T, in *fake.Install) {
		in.Cloud.Add(fake.Item{Object: platform.Object{Type: fake.Network, ID: "old"}})
		in.Cloud.Add(fake.Item{Object: platform.Object{Type: fake.Address, ID: "taken-over", Mark: platform.Mark{Cluster: in.Cluster}}})
		kinds := in.Cloud.Kinds()
		for i, kind := range kinds {
			// As if the ID were a wildcard.
			kinds[i].ByID = func(ctx context.Context, _ string) ([]platform.Object, error) {
				return kind.List(ctx, platform.Selector{})
			}
		}
		listed, unknown := destroy.Listed(kinds, []asset.Resource{
			{Type: fake.Network, ID: "old"}, {Type: fake.Address, ID: "taken-over"}, {Type: fake.Subnet, ID: "*"},
			{Type: "bucket", ID: "b"}, {Type: fake.Machine},
		})
		if len(unknown) != 2 || unknown[0].Type != "bucket" || unknown[1].Type != fake.Machine {
			t.Errorf("unknown entries: %+v", unknown)
		}
		_, err := destroy.Run(t.Context(), destroy.Options{Kinds: listed, Selector: platform.Selector{Unmarked: true}})
		if want := []fake.Call{{Verb: fake.Delete, Type: fake.Network, ID: "old"}}; err != nil || !slices.Equal(in.Cloud.Writes(), want) {
			t.Errorf("calls %v, %v, want %v", in.Cloud.Writes(), err, want)
		}
	})
}
