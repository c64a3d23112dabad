//go:build integration

package integration

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/moto"
	"cluster-install.io/microshift-installer/test/sim"
)

const (
	userdataFile   = "userdata/cloud-init.yaml"
	standaloneFile = "userdata/standalone/cloud-init.yaml"
	// userdataLimit is half of EC2's, which leaves the other half for the user's edits.
	userdataLimit = 8192
)

func TestKubectlAcceptsTheKubeconfig(t *testing.T) {
	t.Parallel()
	kubectl := moto.Tool(t, "kubectl", "conda-forge's kubernetes-client")
	_, user := harness.Simulated(t, sim.Options{})
	for name, config := range map[string]string{"named": "manageDNS: true", "unnamed": "manageDNS: false"} {
		c := user.NewCluster(name)
		c.Configure(config)
		c.Create("cluster").OK()

		// With no ALL_PROXY, the file alone has to lead there.
		env := []string{"HOME=" + user.Home, "KUBECONFIG=" + c.Path("auth/kubeconfig")}
		says(t, env, name+" Ready", kubectl, "get", "nodes", "--request-timeout=30s")
		says(t, env, "verified", kubectl, "config", "view", "--minify", "-o",
			`go-template={{range .clusters}}{{if index .cluster "insecure-skip-tls-verify"}}insecure{{else}}verified{{end}}{{end}}`)
	}
}

func TestCloudInitAcceptsTheUserdata(t *testing.T) {
	t.Parallel()
	cloudInit := moto.Tool(t, "cloud-init", "Debian's cloud-init")
	c := harness.NewUser(t).NewCluster("demo")
	c.Create("userdata").OK()
	c.Create("userdata", "--standalone", "--address", "192.0.2.7").OK()

	for _, file := range []string{userdataFile, standaloneFile} {
		says(t, []string{"HOME=" + c.Home, "PATH=" + os.Getenv("PATH")}, "Valid", cloudInit, "schema", "--config-file", c.Path(file))
	}
	if size := len(c.Read(userdataFile)); size > userdataLimit {
		t.Errorf("%s has %d bytes, want at most %d", userdataFile, size, userdataLimit)
	}
}

// says fails unless a program succeeds and prints the text, however it is spaced.
func says(t *testing.T, env []string, text, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), text) {
		t.Errorf("%s: want success and %q, got %v\n%s", cmd, text, err, out)
	}
}
