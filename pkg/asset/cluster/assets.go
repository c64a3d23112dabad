package cluster

import (
	"cluster-install.io/microshift-installer/internal/identity"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/ssh"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// Options connects the shared assets to a platform's.
type Options struct {
	Config         asset.Of[*installconfig.Config]
	Identity       asset.Of[identity.Identity]
	Userdata       asset.Of[platform.Boot]
	Infrastructure platform.Infrastructure
	// Settled finishes when every resource exists, DNS included.
	Settled asset.Asset
	Route   ssh.Route
}

// Endpoint is where a ready cluster answers.
type Endpoint struct {
	URL string
	// Version is the kubelet's.
	Version string
}

// NewReady returns the last asset of the graph. Call done after the run, to close the connection to the node.
func NewReady(opts Options) (ready asset.Of[Endpoint], done func()) {
	connection := newNode(opts)
	return newReady(opts, newKubeconfig(opts, connection, newInstall(opts, connection))), connection.close
}
