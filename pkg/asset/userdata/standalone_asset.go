package userdata

import (
	"bytes"
	"context"
	"fmt"

	"gopkg.in/yaml.v3"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// StandaloneFileName is the standalone userdata's name in the store.
const StandaloneFileName = "userdata/standalone/cloud-init.yaml"

// NewStandaloneAsset returns userdata for a VM that the user boots, and reaches at address if that is known.
func NewStandaloneAsset(config asset.Of[*installconfig.Config], address string) asset.Asset {
	return &standaloneBoot{Base: asset.NewBase[struct{}]("standalone-userdata", config), config: config, address: address}
}

type standaloneBoot struct {
	asset.Base[struct{}]
	config  asset.Of[*installconfig.Config]
	address string
}

func (a *standaloneBoot) Generate(ctx context.Context, s *asset.Step) error {
	rendered, err := standalone(asset.Get(s, a.config), a.address)
	if err != nil {
		return err
	}
	content, err := s.Offer(ctx, asset.File{Name: StandaloneFileName, Content: rendered, Credential: true})
	if err != nil {
		return err
	}
	if !bytes.Equal(content, rendered) {
		if err := yaml.Unmarshal(content, &editedConfig{}); err != nil {
			return fmt.Errorf("%s cannot be used as edited: %w", StandaloneFileName, withoutValues(err))
		}
		s.Warn("keeping %s as you have edited it", StandaloneFileName)
	}
	s.Warn("%s holds your Red Hat credentials and pull secret; whoever can read it, or the VM's userdata, has them", StandaloneFileName)
	s.Report("%s, %d bytes", StandaloneFileName, len(content))
	return nil
}
