package asset_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/pkg/asset"
)

func TestCycleIsNamed(t *testing.T) {
	a := &node{}
	a.Base = asset.NewBase[string]("a", newNode("leaf", nil), newNode("b", nil, a))
	_, err := asset.NewGraph(newNode("target", nil, a))
	wantError(t, err, "depend on each other: a -> b -> a")
}

func TestTwoAssetsMayNotShareAName(t *testing.T) {
	_, err := asset.NewGraph(newNode("vpc", nil), newNode("vm", nil, newNode("vpc", nil)))
	wantError(t, err, `two assets are named "vpc"`)
}

func TestDrawingsLeaveOutImpliedEdges(t *testing.T) {
	config := newNode("install-config", nil)
	network, image := newNode("network", nil, config), newNode("image", nil, config, config)
	graph := graphOf(t, newNode("vm", nil, config, network, image))

	const dot = `digraph assets {
  rankdir=LR;
  node [shape=box];
  "install-config";
  "network";
  "image";
  "vm";
  "install-config" -> "network";
  "install-config" -> "image";
  "network" -> "vm";
  "image" -> "vm";
}
`
	if diff := cmp.Diff(dot, graph.DOT()); diff != "" {
		t.Errorf("DOT (-want +got):\n%s", diff)
	}
	const mermaid = `flowchart LR
  n0["install-config"]
  n1["network"]
  n2["image"]
  n3["vm"]
  n0 --> n1
  n0 --> n2
  n1 --> n3
  n2 --> n3
`
	if diff := cmp.Diff(mermaid, graph.Mermaid()); diff != "" {
		t.Errorf("Mermaid (-want +got):\n%s", diff)
	}
}
