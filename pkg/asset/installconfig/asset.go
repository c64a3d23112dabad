package installconfig

import (
	"context"

	"cluster-install.io/microshift-installer/pkg/asset"
)

// NewAsset returns the root of the graph. The config is loaded before the graph is built, because
// it decides which assets there are, and the user's file is never rewritten.
func NewAsset(cfg *Config) asset.Of[*Config] {
	a := &root{asset.NewBase[*Config]("install-config")}
	a.Set(cfg)
	return a
}

type root struct{ asset.Base[*Config] }

func (*root) Generate(context.Context, *asset.Step) error { return nil }
