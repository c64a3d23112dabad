package node_test

import (
	"net/http"
	"testing"

	"cluster-install.io/microshift-installer/test/sim"
	"cluster-install.io/microshift-installer/test/sim/kubeclient"
)

func (m *machine) client(name string) *kubeclient.Client {
	return must(kubeclient.New([]byte(m.run("kubeconfig "+name)), m.sim.ProxyURL()))
}

func (m *machine) get(client *kubeclient.Client, path string, want int) string {
	m.Helper()
	code, body, err := client.Get(m.Context(), path, "application/json")
	equal(m, "error", err, nil)
	equal(m, "status of "+path, code, want)
	return string(body)
}

func TestNodeIsReadyOnlyAfterHealth(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	equal(m, "kubeconfig before start", m.status("kubeconfig "+m.address), 1)
	hold := m.node.Hold("health")
	m.run("deliver", m.archive("a", good())...)
	<-hold.Reached()
	client := m.client(m.address)
	m.contains(m.get(client, "/api/v1/nodes", http.StatusOK), `"type":"Ready","status":"False"`)
	hold.Release()
	m.result("a")
	m.contains(m.get(client, "/api/v1/nodes/demo", http.StatusOK), `"type":"Ready","status":"True"`)
	m.contains(m.get(client, "/version", http.StatusOK), "v1.33.")
}

func TestAPIChecksBothCertificates(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	m.install("a", good())
	m.addRecord(apiName)
	equal(m, "kubeconfig of another name", m.status("kubeconfig other.example.com"), 1)
	client := m.client(apiName)
	m.get(client, "/readyz", http.StatusOK)

	client.TLS.Certificates = nil
	m.get(client, "/readyz", http.StatusUnauthorized)
	client.TLS.ServerName = "other.example.com"
	_, _, err := client.Get(t.Context(), "/readyz", "")
	m.contains(err, "certificate is valid for "+apiName)
}
