package userdata

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

func shellMachines() Machines { return Machines{Format: Shell, Limit: 256 << 10, NewerRHEL: true} }

func renderShell(t *testing.T, cfg *installconfig.Config, keys Keys) (osConfig, string) {
	config, err := bootConfig(cfg, shellMachines(), keys)
	noError(t, err)
	script, err := config.shellScript()
	noError(t, err)
	return config, string(script)
}

func TestShellGolden(t *testing.T) {
	_, script := renderShell(t, typicalConfig(t), seededKeys(t, 1))
	t.Logf("%d bytes", len(script))
	// The program has tests of its own.
	program := regexp.MustCompile(`(?s)(/usr/local/sbin/microshift-node text <<'END_OF_FILE'\n).*?(\nEND_OF_FILE\n)`)
	checkGolden(t, "startup-script.sh", program.ReplaceAll([]byte(script), []byte("$1...$2")))
}

func TestShellHoldsNoSecret(t *testing.T) {
	cfg, keys := typicalConfig(t), seededKeys(t, 1)
	_, script := renderShell(t, cfg, keys)
	cfg.RHSM, cfg.PullSecret = installconfig.RHSM{Org: "1", ActivationKey: "key"}, "{}"
	if _, other := renderShell(t, cfg, Keys{Installer: keys.Installer}); other != script {
		t.Error("the script depends on the secrets or the host key")
	}
}

func TestReviewShell(t *testing.T) {
	const settings, unitCall = "/etc/microshift-installer/settings", "\tenable_unit microshift-node.service\n"
	cfg, keys := typicalConfig(t), seededKeys(t, 1)
	config, script := renderShell(t, cfg, keys)
	for _, c := range []struct{ name, old, edit, problem, changed string }{
		{name: "added commands", old: unitCall, edit: unitCall + "dnf install -y tmux # it's <<useful\ncat >/etc/motd <<-EOF\n\t}\n\tEOF\n"},
		{name: "no here-documents", old: unitCall, edit: unitCall + "echo $((1<<n)) 'a <<b' \"c <<d\" <<<e\ncat <<END-X\n}\nEND-X\n"},
		{name: "key comment", old: keys.Installer, edit: keys.Installer + " installer"},
		{name: "quoted path", old: " " + settings, edit: ` "` + settings + `"`},
		{name: "setting", old: "packages=firewalld", edit: "packages=tmux firewalld", changed: settings},
		{name: "mode", old: "0644 " + settings, edit: "0600 " + settings, changed: settings},
		{name: "written twice", old: unitCall, edit: "write_file 644 " + settings + " base64 <<X\nYQ==\nX\n" + unitCall, changed: settings},

		{name: "CRLF", old: "\n", edit: "\r\n", problem: "line 1: has a Windows line ending (CRLF)"},
		{name: "BOM", old: "#!/bin/bash\n# Sets", edit: "\uFEFF#!/bin/bash\n# Sets", problem: "byte order mark"},
		{name: "Latin-1", old: "# Sets", edit: "# S\xe4ts", problem: "line 2: is not UTF-8"},
		{name: "other shell", old: "#!/bin/bash", edit: "#!/bin/sh", problem: "line 1: must be #!/bin/bash"},
		{name: "renamed user", old: "add_user microshift", edit: "add_user me", problem: "microshift (node.user) is missing"},
		{name: "installer key", old: keys.Installer, edit: "# " + keys.Installer, problem: "no longer has the installer's key"},
		{name: "program", old: "0755 /usr/local/sbin/", edit: "0755 /opt/", problem: "/usr/local/sbin/microshift-node is missing"},
		{name: "bad mode", old: "0755 /usr", edit: "rwx /usr", problem: "must be octal"},
		{name: "bad encoding", old: settings + " text", edit: settings + " gzip", problem: "must be text or base64"},
		{name: "not base64", old: settings + " text", edit: settings + " base64", problem: "is not base64"},
		{name: "indented end", old: "\nEND_OF_FILE\n", edit: "\n\tEND_OF_FILE\n", problem: "never ends"},
		{name: "unit commented out", old: unitCall, edit: "#" + unitCall, problem: "nothing starts it"},
		{name: "unit outside set_up", old: unitCall + "}\n", edit: "}\n" + unitCall, problem: "nothing starts it"},
		{name: "no brace", old: unitCall + "}\n", edit: unitCall, problem: "no closing brace"},
		{name: "no function", old: "add_user() {", edit: "other() {", problem: "function add_user is missing"},
		{name: "no call", old: "\nset_up_once ", edit: "\n# set_up_once ", problem: "would do nothing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.Contains(script, c.old) {
				t.Fatalf("the script has no %q", c.old)
			}
			changed, err := reviewShell(bytes.ReplaceAll([]byte(script), []byte(c.old), []byte(c.edit)), config)
			if err != nil && (c.problem == "" || !strings.Contains(err.Error(), c.problem)) || err == nil && c.problem != "" {
				t.Errorf("got %v, want %q", err, c.problem)
			}
			if err == nil && !slices.Equal(changed, strings.Fields(c.changed)) {
				t.Errorf("changed %q, want %q", changed, c.changed)
			}
		})
	}
}
