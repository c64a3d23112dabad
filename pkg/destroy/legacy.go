package destroy

import (
	"context"
	"slices"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

// Listed returns kinds that search by the IDs of a legacy state in place of a mark, and the entries
// that none of them can look for.
func Listed(kinds []platform.Kind, entries []asset.Resource) (listed []platform.Kind, unknown []asset.Resource) {
	known := func(kind platform.Kind, entry asset.Resource) bool {
		return kind.Type == entry.Type && kind.ByID != nil && entry.ID != ""
	}
	for _, entry := range entries {
		if !slices.ContainsFunc(kinds, func(kind platform.Kind) bool { return known(kind, entry) }) {
			unknown = append(unknown, entry)
		}
	}
	for _, kind := range kinds {
		kind.List = func(ctx context.Context, _ platform.Selector) ([]platform.Object, error) {
			var objects []platform.Object
			for _, entry := range entries {
				if !known(kind, entry) {
					continue
				}
				found, err := kind.ByID(ctx, entry.ID)
				if err != nil {
					return nil, err
				}
				for _, o := range found {
					// To a cloud's filter, a * in an ID is a wildcard.
					if o.ID == entry.ID && !slices.Contains(objects, o) {
						objects = append(objects, o)
					}
				}
			}
			return objects, nil
		}
		listed = append(listed, kind)
	}
	return listed, unknown
}
