// Package installer picks the platform and assembles the graph. It is the one door for whatever
// drives an install.
package installer

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/ssh"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/cluster/aws"
	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
	"cluster-install.io/microshift-installer/pkg/asset/userdata"
)

// World is all that a run takes from its surroundings. Nothing below reads the process's own.
type World struct {
	// AWS returns the credentials and endpoints for a region.
	AWS func(ctx context.Context, region string) (sdk.Config, error)
	// Dialer makes the connections to the node, or to its proxy.
	Dialer ssh.Dialer
	// AllProxy and NoProxy are read like the environment variables ALL_PROXY and NO_PROXY.
	AllProxy, NoProxy string
	// ConsistencyWindow is how long a search may miss what a call made. The default is 30 seconds.
	ConsistencyWindow time.Duration
}

func (w World) window() time.Duration {
	if w.ConsistencyWindow > 0 {
		return w.ConsistencyWindow
	}
	return platform.DefaultWindow
}

func (w World) route() (ssh.Route, error) {
	route, err := ssh.NewRoute(w.Dialer, w.AllProxy, w.NoProxy)
	return route, fail.As(fail.Usage, err)
}

// provider is a row of the one table that knows the platforms by name.
type provider struct {
	rules       installconfig.Rules
	machines    userdata.Machines
	regionField string
	region      func(*installconfig.Config) string
	// open is nil for a provider whose configs can be checked, but whose clusters cannot be made.
	open func(ctx context.Context, world World, region string, observe asset.Observer) (platform.Platform, error)
}

func providers() map[string]provider {
	return map[string]provider{
		"aws": {
			rules:       installconfig.AWSRules(),
			machines:    userdata.Machines{Format: userdata.CloudInit, Limit: 16 << 10},
			regionField: "platform.aws.region",
			region:      func(cfg *installconfig.Config) string { return cfg.Platform.AWS.Region },
			open: func(ctx context.Context, world World, region string, observe asset.Observer) (platform.Platform, error) {
				if world.AWS == nil {
					return aws.New(sdk.Config{Region: region}, observe), nil
				}
				config, err := world.AWS(ctx, region)
				if err != nil {
					return nil, fmt.Errorf("reading the AWS settings: %w", err)
				}
				return aws.New(config, observe), nil
			},
		},
		"gcp": {rules: installconfig.GCPRules()},
	}
}

// CheckProvider fails for a provider on which no cluster can be made.
func CheckProvider(name string) error {
	_, err := providerNamed(name)
	return err
}

func providerNamed(name string) (provider, error) {
	p := providers()[name]
	if p.open == nil {
		return p, fail.As(fail.Config, fmt.Errorf("cloudProvider: this release makes no clusters on %s; "+
			"use aws, or `create userdata --standalone` for a VM that you boot yourself", name))
	}
	return p, nil
}
