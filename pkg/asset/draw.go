package asset

import (
	"fmt"
	"slices"
	"strings"
)

// DOT draws the graph for Graphviz. Arrows run from an asset to those that wait for it.
func (g *Graph) DOT() string {
	var b strings.Builder
	b.WriteString("digraph assets {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, a := range g.order {
		fmt.Fprintf(&b, "  %q;\n", a.Name())
	}
	for _, e := range g.edges() {
		fmt.Fprintf(&b, "  %q -> %q;\n", g.order[e.from].Name(), g.order[e.to].Name())
	}
	return b.String() + "}\n"
}

// Mermaid draws the same picture as a Mermaid flowchart.
func (g *Graph) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	for i, a := range g.order {
		fmt.Fprintf(&b, "  n%d[%q]\n", i, a.Name())
	}
	for _, e := range g.edges() {
		fmt.Fprintf(&b, "  n%d --> n%d\n", e.from, e.to)
	}
	return b.String()
}

type edge struct{ from, to int }

// edges leaves out those that a longer path implies: nearly every asset reads the config.
func (g *Graph) edges() []edge {
	var edges []edge
	ancestors := map[Asset]map[Asset]bool{}
	for to, a := range g.order {
		ancestors[a] = map[Asset]bool{}
		for _, parent := range a.Dependencies() {
			for further := range ancestors[parent] {
				ancestors[a][further] = true
			}
		}
		for _, parent := range a.Dependencies() {
			if !ancestors[a][parent] {
				ancestors[a][parent] = true
				edges = append(edges, edge{slices.Index(g.order, parent), to})
			}
		}
	}
	return edges
}
