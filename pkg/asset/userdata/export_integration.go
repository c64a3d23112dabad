//go:build integration

package userdata

import "cluster-install.io/microshift-installer/pkg/asset/installconfig"

// RenderForTest lets test/node boot the very document that a VM would get.
func RenderForTest(cfg *installconfig.Config, machines Machines, keys Keys) ([]byte, error) {
	config, err := bootConfig(cfg, machines, keys)
	if err != nil {
		return nil, err
	}
	return machines.Format.output().render(config)
}

// FilesForTest returns the files in that document, which every delivery sends again.
func FilesForTest(cfg *installconfig.Config, machines Machines) ([]File, error) {
	config, err := bootConfig(cfg, machines, Keys{})
	return config.allFiles(), err
}

// StandaloneForTest renders standalone userdata.
func StandaloneForTest(cfg *installconfig.Config, address string) ([]byte, error) {
	return standalone(cfg, address)
}
