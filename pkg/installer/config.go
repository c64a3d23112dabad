package installer

import (
	"context"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// Rules returns each provider's rules for a config.
func Rules() map[string]installconfig.Rules {
	rules := map[string]installconfig.Rules{}
	for name, p := range providers() {
		rules[name] = p.rules
	}
	return rules
}

// LoadConfig is installconfig.Load with every provider's rules, and with the values that the store's
// cluster was built with in place of the defaults. It writes nothing.
func LoadConfig(ctx context.Context, store asset.Store, raw []byte, opts installconfig.Options) (*installconfig.Config, []installconfig.Problem, error) {
	ledger, err := asset.Open(ctx, store)
	if err != nil {
		return nil, nil, err
	}
	if opts.Remembered, err = platform.Remembered(ledger.State()); err != nil {
		return nil, nil, err
	}
	opts.Providers = Rules()
	cfg, warnings, err := installconfig.Load(raw, opts)
	return cfg, warnings, fail.As(fail.Config, err)
}
