package asset_test

import (
	"context"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset"
)

type work func(context.Context, *asset.Step) error

// node is an asset that does what its test says.
type node struct {
	asset.Base[string]
	generate work
}

func newNode(name string, generate work, needs ...asset.Asset) *node {
	return &node{Base: asset.NewBase[string](name, needs...), generate: generate}
}

func (n *node) Generate(ctx context.Context, s *asset.Step) error {
	if n.generate == nil {
		return nil
	}
	return n.generate(ctx, s)
}

// planner is a node that does its work in both passes.
type planner struct{ *node }

func (p planner) Plan(ctx context.Context, s *asset.Step) (asset.Change, error) {
	return asset.Change{Action: asset.Create}, p.Generate(ctx, s)
}

func graphOf(t *testing.T, targets ...asset.Asset) *asset.Graph {
	t.Helper()
	graph, err := asset.NewGraph(targets...)
	must(t, err)
	return graph
}

func open(t *testing.T, store asset.Store) *asset.Ledger {
	t.Helper()
	ledger, err := asset.Open(t.Context(), store)
	must(t, err)
	return ledger
}

// inStep is a whole run of one asset.
func inStep(t *testing.T, store asset.Store, generate work) error {
	t.Helper()
	return graphOf(t, newNode("only", generate)).Apply(t.Context(), open(t, store), nil)
}

// history keeps each asset's events. It has no lock, so the race detector checks that they come one at a time.
type history map[string][]asset.EventKind

func (h history) observe(e asset.Event) { h[e.Asset] = append(h[e.Asset], e.Kind) }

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
