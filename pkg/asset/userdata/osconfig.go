package userdata

import (
	"slices"

	"cluster-install.io/microshift-installer/internal/node"
)

// File is a regular file on the node, owned by root.
type File = node.File

// Keys are what lets the installer and a new node trust each other.
type Keys struct {
	// Installer is the authorized_keys line of the installer's own key.
	Installer string
	// HostPrivate is the one-time ed25519 host key, in OpenSSH's PEM form.
	HostPrivate []byte
	// HostPublic is its public line.
	HostPublic string
}

// osConfig is what a machine is to hold, in no output format's terms.
type osConfig struct {
	user user
	// hostKey is nil where the machine makes its own.
	hostKey *hostKey
	files   []File
	units   []unit
}

// user logs in by key and may use sudo without a password.
type user struct {
	name string
	// keys start with the installer's, unless the userdata is standalone.
	keys []string
}

func (u user) installerKey() string { return u.keys[0] }

type hostKey struct {
	private, public string
}

type unit struct {
	Name    string `yaml:"name"`
	Enable  bool   `yaml:"enable"`
	Content string `yaml:"content"`
}

// allFiles includes the units, for outputs that have no notion of one.
func (c osConfig) allFiles() []File {
	var units []File
	for _, u := range c.units {
		units = append(units, File{Path: "/etc/systemd/system/" + u.Name, Mode: 0o644, Content: []byte(u.Content)})
	}
	return slices.Concat(units, c.files)
}
