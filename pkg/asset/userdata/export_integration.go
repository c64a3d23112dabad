//go:build integration

package userdata

import "cluster-install.io/microshift-installer/pkg/asset/installconfig"

// CloudInitForTest lets test/node boot the very document that a VM would get.
func CloudInitForTest(cfg *installconfig.Config, keys Keys) ([]byte, error) {
	return cloudInit(cfg, keys)
}

// StandaloneForTest does the same for standalone userdata.
func StandaloneForTest(cfg *installconfig.Config, address string) ([]byte, error) {
	return standalone(cfg, address)
}
