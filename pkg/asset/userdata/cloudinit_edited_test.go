package userdata

import (
	"strings"
	"testing"
)

func TestReviewCloudConfig(t *testing.T) {
	cfg, keys, other := typicalConfig(t), seededKeys(t, 1), seededKeys(t, 7)
	config, err := bootConfig(cfg, Machines{Format: CloudInit}, keys)
	noError(t, err)
	rendered, err := config.cloudConfig()
	noError(t, err)
	keyLines := strings.Split(string(keys.HostPrivate), "\n")
	indent := func(pem []byte) string { return strings.ReplaceAll(strings.TrimSpace(string(pem)), "\n", "\n    ") }

	for _, c := range []struct{ name, old, edit, want string }{
		{"added module", "runcmd:\n", "packages: [tmux]\nruncmd:\n  - echo hello\n", ""},
		{"default user", "users:\n", "users:\n  - default\n", ""},
		{"key comment", keys.Installer, keys.Installer + " installer", ""},
		{"CRLF", "\n", "\r\n", ""},
		{"header", "#cloud-config\n", "# mine\n#cloud-config\n", "line 1: must be #cloud-config"},
		{"tab", "    sudo:", "\tsudo:", "line "},
		{"key twice", "runcmd:\n", "users: []\nruncmd:\n", "already defined at line 2"},
		{"renamed user", `name: "microshift"`, `name: "me"`, "microshift (node.user) is missing"},
		{"installer key", keys.Installer, other.Installer, "line 3: user microshift no longer has the installer's key"},
		{"sudo", "NOPASSWD:", "", "needs sudo"},
		{"no host key", "ssh_keys:", "other:", "host key is missing or changed"},
		{"other private key", indent(keys.HostPrivate), indent(other.HostPrivate), "host key is missing or changed"},
		{"other public key", keys.HostPublic, other.HostPublic, "host key is missing or changed"},
		{"key in place of a map", "ssh_keys:\n", "ssh_keys: " + keyLines[3] + "\nother:\n", "another kind of value"},
		{"key as an alias", "ssh_keys:\n", "ssh_keys: *" + keyLines[1][:20] + "\nother:\n", "unknown anchor"},
		{"program", `"/usr/local/sbin/microshift-node"`, `"/opt/node"`, "/usr/local/sbin/microshift-node is missing"},
		{"runcmd", `"microshift-node.service"]`, `"other.service"]`, "runcmd: nothing starts"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.Contains(string(rendered), c.old) {
				t.Fatalf("the userdata has no %q", c.old)
			}
			var got string
			if _, err := reviewCloudConfig([]byte(strings.ReplaceAll(string(rendered), c.old, c.edit)), config); err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("got %q, want %q", got, c.want)
			}
			for _, line := range keyLines[1:5] {
				if strings.Contains(got, line[:7]) {
					t.Errorf("%q quotes the host key", got)
				}
			}
		})
	}
}
