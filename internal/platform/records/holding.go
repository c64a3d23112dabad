package records

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cluster-install.io/microshift-installer/internal/platform"
)

// holding is what one zone holds under a cluster's names, whoever made it.
type holding[N any] struct {
	platform.Object
	zone    string
	claim   platform.Claim
	claimed *Set[N]
	// pointers are the A and CNAME records at the names that should point at the node.
	pointers []Set[N]
	// complete is set, in place of the above, when the records have just been created.
	complete bool
}

// id is that of the first of the records, which stands for them all.
func (k *Keeper[N]) id(zone string, cluster platform.Cluster) string {
	return k.Service.ID(Key{Zone: zone, Name: cluster.Domain(), Type: "A"})
}

func (k *Keeper[N]) read(ctx context.Context, zone string, cluster platform.Cluster) (holding[N], error) {
	h := holding[N]{zone: zone}
	sets, err := k.Service.Read(ctx, zone, cluster)
	if err != nil {
		return h, err
	}
	for _, set := range sets {
		switch {
		case set.Name == platform.ClaimName(cluster) && set.Type == "TXT":
			h.claimed = &set
			// Part of a claim is none: it would not say which records it covers.
			if claim := platform.ParseClaim(set.Values); claim.Address != "" && claim.Mark.Domain() == cluster.Domain() {
				h.claim = claim
			}
		case slices.Contains(platform.DNSNames(cluster), set.Name) && (set.Type == "A" || set.Type == "CNAME"):
			h.pointers = append(h.pointers, set)
		}
	}
	h.Object = platform.Object{Type: k.Type, ID: k.id(zone, cluster), Mark: h.claim.Mark, Region: h.claim.Region}
	return h, nil
}

// owns reports whether a record is still what the claim says the cluster made.
func (h holding[N]) owns(set Set[N]) bool {
	return set.Type == "A" && !set.Routed && slices.Equal(set.Values, []string{h.claim.Address})
}

// conflict names what keeps the cluster from having its records.
func (k *Keeper[N]) conflict(h holding[N], cluster platform.Cluster) error {
	if other := h.claim.Mark.Cluster; other.InfraID != "" && other.InfraID != cluster.InfraID {
		return &platform.NameTakenError{Other: other, Region: h.claim.Region}
	}
	var foreign []string
	if h.claimed != nil && h.claim.Mark.InfraID == "" {
		foreign = append(foreign, h.claimed.String())
	}
	for _, set := range h.pointers {
		if !h.owns(set) {
			foreign = append(foreign, set.String())
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	return fmt.Errorf("%s %s holds %s, which this cluster did not make and will not overwrite; remove that, or use another name",
		k.ZoneNoun, h.zone, strings.Join(foreign, " and "))
}

// pointAt lists the changes that make every name, and the claim, hold the address. It removes exactly
// what was read, so the whole change is refused if anyone has written since.
func (h holding[N]) pointAt(claim platform.Claim) (remove, add []Set[N]) {
	cluster := claim.Mark.Cluster
	moved := h.claimed == nil || h.claim.Address != claim.Address
	if moved {
		remove, add = h.removal(), []Set[N]{{Name: platform.ClaimName(cluster), Type: "TXT", Values: claim.Values()}}
	}
	for _, name := range platform.DNSNames(cluster) {
		if moved || !slices.ContainsFunc(h.pointers, func(set Set[N]) bool { return set.Name == name }) {
			add = append(add, Set[N]{Name: name, Type: "A", Values: []string{claim.Address}})
		}
	}
	return remove, add
}

// removal lists the claim and the records that it covers.
func (h holding[N]) removal() []Set[N] {
	if h.claimed == nil {
		return nil
	}
	sets := []Set[N]{*h.claimed}
	for _, set := range h.pointers {
		if h.owns(set) {
			sets = append(sets, set)
		}
	}
	return sets
}
