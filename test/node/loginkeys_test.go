//go:build integration

package node

import (
	"os"
	"testing"

	"cluster-install.io/microshift-installer/internal/node"
)

func TestLoginKeysChangeAndOthersStay(t *testing.T) {
	const file = "home/microshift/.ssh/authorized_keys"
	h := newHost(t, "4.20", "x86_64")
	h.boot()
	h.write(file, "ssh-ed25519 INSTALLER\nssh-ed25519 OLD+/= me\nssh-ed25519 BYHAND")
	h.must(os.Chmod(h.path(file), 0o600))

	// The second list removes nothing, and the third repeats a delivery.
	for _, step := range [][2]string{
		{"- OLD+/=\n", ""},
		{"+ ssh-ed25519 NEW it's $(me)\n", "ssh-ed25519 NEW it's $(me)\n"},
		{"- NEW\n+ ssh-ed25519 NEW it's $(me)\n", "ssh-ed25519 NEW it's $(me)\n"},
	} {
		list := node.File{Path: "/etc/microshift-installer/login-keys", Mode: 0o600, Content: []byte("microshift\n" + step[0])}
		h.must(h.client.Deliver(t.Context(), "keys", []node.File{list}))
		content, err := os.ReadFile(h.path(file))
		h.must(err)
		h.equal("authorized_keys", string(content), "ssh-ed25519 INSTALLER\nssh-ed25519 BYHAND\n"+step[1])
	}
	info, err := os.Stat(h.path(file))
	h.must(err)
	h.equal("its mode", info.Mode().String(), "-rw-------")
}
