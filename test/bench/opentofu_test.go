//go:build integration

package bench

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"cluster-install.io/microshift-installer/test/moto"
)

func BenchmarkOpenTofu(b *testing.B) {
	t := newTofu(b)
	server := warmMoto(b)
	// OpenTofu gets its warm-up too: its provider is read from disk, and moto loads what only it calls.
	t.run(server.Proxy(moto.Delays{}).URL, "plan")

	proxy := slowProxy(server)
	ours := installerCycle(b, proxy)
	theirs := runCycle(b, proxy,
		func() usage { return t.run(proxy.URL, "apply", "-auto-approve") },
		func() usage { return t.run(proxy.URL, "destroy", "-auto-approve") })
	if fastest := min(ours.create.wall, theirs.create.wall); fastest < dnsSync {
		b.Fatalf("a create ended after %s, so it did not wait for DNS", fastest)
	}

	r := newReport(b)
	r.cycleHeading()
	r.cycle("installer", ours)
	r.cycle("OpenTofu", theirs)
	r.row()
	r.atMost("create infrastructure, of the cloud's 30 s", ratio(ours.create.wall, dnsSync), 1.1, "x")
	r.atLeast("again, faster than OpenTofu", ratio(theirs.again.wall, ours.again.wall), 10, "x")
	r.atLeast("destroy cluster, faster than OpenTofu", ratio(theirs.destroy.wall, ours.destroy.wall), 5, "x")
	r.atMost("peak memory, of OpenTofu's", ours.peakMiB()/theirs.peakMiB(), 0.1, "x")
}

// tofu is an initialized copy of testdata/opentofu.
type tofu struct {
	b            *testing.B
	program, dir string
	env          []string
}

func newTofu(b *testing.B) tofu {
	const install = "conda-forge's opentofu=1.11.5 and terraform-provider-aws=6.46.0 in one environment, and put its bin in PATH"
	program, err := filepath.EvalSymlinks(moto.Tool(b, "tofu", install))
	must(b, err)
	plugins := filepath.Join(filepath.Dir(program), "..", "plugins")
	if _, err := os.Stat(plugins); err != nil {
		b.Fatalf("%v; install %s", err, install)
	}
	public, _, err := ed25519.GenerateKey(nil)
	must(b, err)
	key, err := ssh.NewPublicKey(public)
	must(b, err)

	t := tofu{b: b, program: program, dir: b.TempDir(), env: []string{
		"HOME=" + b.TempDir(), "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1",
		"TF_INPUT=0", "TF_CLI_ARGS=-no-color", "TF_VAR_ssh_public_key=" + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))),
	}}
	must(b, os.CopyFS(t.dir, os.DirFS("testdata/opentofu")))
	measure(b, t.dir, t.env, program, "init", "-plugin-dir="+plugins)
	return t
}

func (t tofu) run(endpoint string, args ...string) usage {
	t.b.Helper()
	return measure(t.b, t.dir, append([]string{"TF_VAR_endpoint=" + endpoint}, t.env...), t.program, args...)
}
