package asset

import (
	"fmt"
	"slices"
	"strings"
)

// Graph is a set of targets and all that they depend on.
type Graph struct {
	order []Asset
}

// NewGraph collects the targets' dependencies. It refuses a cycle, and two assets of one name.
func NewGraph(targets ...Asset) (*Graph, error) {
	g := &Graph{}
	seen := map[string]Asset{}
	var visit func(a Asset, path []string) error
	visit = func(a Asset, path []string) error {
		name := a.Name()
		if other, ok := seen[name]; ok {
			if other != a {
				return fmt.Errorf("two assets are named %q", name)
			}
			if i := slices.Index(path, name); i >= 0 {
				return fmt.Errorf("assets depend on each other: %s -> %s", strings.Join(path[i:], " -> "), name)
			}
			return nil
		}
		seen[name] = a
		for _, parent := range a.Dependencies() {
			if err := visit(parent, append(path, name)); err != nil {
				return err
			}
		}
		g.order = append(g.order, a)
		return nil
	}
	for _, target := range targets {
		if err := visit(target, nil); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Assets lists every asset, each after its dependencies.
func (g *Graph) Assets() []Asset { return slices.Clone(g.order) }
