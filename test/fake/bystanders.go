package fake

import (
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/internal/platform"
)

// addBystanders fills the account with items that resemble the cluster's and are not, and fails
// the test if any call has named one by its end.
func (in *Install) addBystanders(t testing.TB) {
	// They sort before any real ID, so a search that let them in would choose them.
	const prefix = "0-bystander-"
	ours := in.Cluster
	for name, cluster := range map[string]platform.Cluster{
		"unmarked":     {},
		"no-infra-id":  {Name: ours.Name, BaseDomain: ours.BaseDomain},
		"longer-name":  {InfraID: ours.InfraID + "-bbbbb", Name: ours.InfraID, BaseDomain: ours.BaseDomain},
		"other-domain": {InfraID: ours.Name + "-ccccc", Name: ours.Name, BaseDomain: "example.org"},
	} {
		for _, kind := range in.Cloud.Kinds() {
			mark := platform.Mark{Cluster: cluster, Asset: kind.Type}
			in.Cloud.Add(Item{Object: platform.Object{Type: kind.Type, ID: prefix + name + "-" + kind.Type, Mark: mark}, Spec: Spec{Label: "theirs"}})
		}
	}
	t.Cleanup(func() {
		if touched := slices.DeleteFunc(in.Cloud.Writes(), func(c Call) bool { return !strings.HasPrefix(c.ID, prefix) }); len(touched) > 0 {
			t.Errorf("calls on what is not the cluster's: %v", touched)
		}
	})
}
