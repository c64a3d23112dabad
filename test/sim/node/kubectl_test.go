//go:build integration

package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/sim"
)

func TestRealKubectl(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	m.install("a", good())
	m.addRecord(apiName)
	home := t.TempDir()
	path := filepath.Join(home, "kubeconfig")
	config := strings.Replace(m.run("kubeconfig "+apiName), "    server:", "    proxy-url: "+m.sim.ProxyURL()+"\n    server:", 1)
	equal(m, "writing", os.WriteFile(path, []byte(config), 0o600), nil)
	for args, want := range map[string]string{
		"get nodes":             "demo Ready control-plane",
		"get pods -A":           "openshift-ingress router-default-simulated 1/1 Running",
		"get ns -o name":        "namespace/openshift-dns",
		"get node demo -o yaml": "kubeletVersion: v1.33",
		"get pods":              "No resources found",
		"version":               "Server Version: v1.33.0+simulated",
	} {
		cmd := exec.CommandContext(t.Context(), "kubectl", strings.Fields(args)...)
		cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + path}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("kubectl %s: %v\n%s", args, err, out)
		}
		m.contains(strings.Join(strings.Fields(string(out)), " "), want)
	}
}
