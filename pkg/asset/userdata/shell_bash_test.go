//go:build integration

package userdata

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// awkward joins a few pieces that a shell, JSON or the renderer might take for more than text.
func awkward(r *rand.Rand) string {
	pieces := append(awkwardTexts(), "\n", "\n", "\t", `\`, "\\\n", "END_OF_FILE", "\nEND_OF_FILE\n", "\nEND_OF_FILE_\n", " end_of_file \n", "\n}\n",
		"@ID@", "@STEPS@", "*", "!", "%s", "\x00", "\x01", "\x7f", "\uFEFF", "\uFFFD", "“é”", ".new", "<<X")
	var s string
	for range r.IntN(4) {
		s += pieces[r.IntN(len(pieces))]
	}
	// A command that got loose must find nothing to run but the tools below.
	return strings.ReplaceAll(s, "reboot", "no-such-command")
}

func awkwardConfig(t *testing.T, r *rand.Rand) osConfig {
	comment := strings.NewReplacer("\n", "", "\r", "").Replace(awkward(r))
	config := osConfig{user: user{name: "some-one", keys: []string{seededKeys(t, 1).Installer, seededKeys(t, 3).Installer + " " + comment + "."}}}
	name := func() string {
		s := strings.NewReplacer("\x00", "", "/", "").Replace(awkward(r))
		return s[:min(len(s), 200)]
	}
	for i := range 25 {
		config.files = append(config.files, File{
			Path:    fmt.Sprintf("/srv/d%s/%d-%s", name(), i, name()),
			Mode:    0o400 | fs.FileMode(r.IntN(0o400)),
			Content: []byte(awkward(r) + strings.Repeat("\n", r.IntN(2))),
		})
	}
	return config
}

// runInScratchRoot gives the script only tools that work on the files that they are given.
func runInScratchRoot(t *testing.T, script string) (root string) {
	root, tools := t.TempDir(), t.TempDir()
	for _, name := range strings.Fields("base64 cat chmod cut grep install mv tee") {
		path, err := exec.LookPath(name)
		noError(t, err)
		noError(t, os.Symlink(path, filepath.Join(tools, name)))
	}
	const standIns = `getent() { echo "$4:x:1000:1000::/home/$4:/bin/bash"; }; chown() { :; }; sync() { :; }; source "$0"`
	cmd := exec.CommandContext(t.Context(), "bash", "-c", standIns, script)
	cmd.Dir, cmd.Env = root, []string{"PATH=" + tools, "MICROSHIFT_NODE_ROOT=" + root, "LC_ALL=C.UTF-8"}
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	return root
}

func TestShellKeepsEveryByteAndMode(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			config := awkwardConfig(t, rand.New(rand.NewPCG(seed, 0)))
			script, err := config.shellScript()
			noError(t, err)
			if !utf8.Valid(script) {
				t.Error("the script is not UTF-8")
			}
			path := filepath.Join(t.TempDir(), "startup-script.sh")
			noError(t, os.WriteFile(path, script, 0o600))
			if out, err := exec.CommandContext(t.Context(), "shellcheck", path).CombinedOutput(); err != nil {
				t.Errorf("shellcheck: %v\n%s", err, out)
			}

			root := runInScratchRoot(t, path)
			keys := File{Path: "/home/some-one/.ssh/authorized_keys", Mode: 0o600, Content: []byte(strings.Join(config.user.keys, "\n") + "\n")}
			for _, want := range append(config.files, keys) {
				content, err := os.ReadFile(root + want.Path)
				noError(t, err)
				info, err := os.Stat(root + want.Path)
				noError(t, err)
				if string(content) != string(want.Content) || info.Mode() != want.Mode {
					t.Errorf("%q is %v %q, want %v %q", want.Path, info.Mode(), content, want.Mode, want.Content)
				}
			}
		})
	}
}
