package gcp_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	compute "cloud.google.com/go/compute/apiv1"
	"google.golang.org/api/option"

	"cluster-install.io/microshift-installer/test/sim"
)

func on(action string, when sim.Phase, fault sim.Fault) sim.Hook {
	return func(_ context.Context, phase sim.Phase, c sim.Call) sim.Fault {
		if c.Action == action && phase == when {
			return fault
		}
		return sim.Fault{}
	}
}

func TestJournal(t *testing.T) {
	f := start(t, sim.Options{})
	must(f.insertNetwork("a"))
	f.refused(404, "notFound")(f.getNetwork("b"))
	must(f.dns.ManagedZones.List(project).Do())
	f.do("GET "+global+"/networks/a", "")
	equal(f, "calls", f.sim.Calls(), []sim.Call{
		{Seq: 0, Service: "oauth2", Action: "token", Applied: true},
		{Seq: 1, Service: "compute", Action: "networks.insert", Write: true, Applied: true},
		{Seq: 2, Service: "compute", Action: "networks.get", Code: "notFound"},
		{Seq: 3, Service: "dns", Action: "managedZones.list", Applied: true},
	})
}

func TestFaults(t *testing.T) {
	f := start(t, sim.Options{})
	f.sim.SetHook(on("networks.insert", sim.Before, sim.Fault{Kind: sim.Refused, Code: "authError"}))
	f.refused(401, "authError")(f.insertNetwork("refused"))
	f.sim.SetHook(on("networks.insert", sim.After, sim.Fault{Kind: sim.ServerError}))
	f.refused(503, "backendError")(f.insertNetwork("failed"))
	f.sim.SetHook(on("networks.insert", sim.Before, sim.Fault{Kind: sim.ReplyLost}))
	f.says(fmt.Sprint(f.insertNetwork("lost")), "EOF")
	equal(f, "made", f.inventory(), "network/failed network/lost")

	f.sim.SetHook(on("managedZones.list", sim.Before, sim.Fault{Kind: sim.Throttled}))
	f.refused(429, "rateLimitExceeded")(f.dns.ManagedZones.List(project).Do())
	f.sim.SetHook(on("token", sim.Before, sim.Fault{Kind: sim.Refused}))
	f.says(fmt.Sprint(f.serviceAccount(everyScope).Token(f.Context())), "invalid_grant")
}

func TestCredentials(t *testing.T) {
	f := start(t, sim.Options{})
	user := func(refreshToken string) *auth.Credentials {
		file := fmt.Appendf(nil, `{"type":"authorized_user","client_id":%q,"client_secret":%q,"refresh_token":%q}`, sim.GCPClientID, sim.GCPClientSecret, refreshToken)
		return must(credentials.NewCredentialsFromJSON(credentials.AuthorizedUser, file, &credentials.DetectOptions{TokenURL: f.sim.GCPTokenURL()}))
	}
	f.signIn(user(sim.GCPRefreshToken))
	equal(f, "user", f.finish(f.insertNetwork("a")).GetUser(), "user@example.com")
	f.says(fmt.Sprint(user("revoked").Token(f.Context())), "invalid_grant")
	f.says(fmt.Sprint(f.serviceAccount().Token(f.Context())), "invalid_scope")

	otherKey := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 1024)))})
	replaced := must(auth.New2LOTokenProvider(&auth.Options2LO{Email: sim.GCPServiceAccount, PrivateKey: otherKey, TokenURL: f.sim.GCPTokenURL(), Scopes: []string{everyScope}}))
	f.says(fmt.Sprint(replaced.Token(f.Context())), "Invalid JWT Signature")

	f.signIn(f.serviceAccount("https://www.googleapis.com/auth/compute"))
	f.refused(403, "insufficientPermissions")(f.dns.ManagedZones.List(project).Do())
	f.networks = must(compute.NewNetworksRESTClient(f.Context(), option.WithoutAuthentication(), option.WithEndpoint(f.sim.Endpoint())))
	f.refused(401, "authError")(f.getNetwork("a"))

	f.sim.Close()
	_, err := os.Stat(f.sim.GCPKeyFile())
	equal(f, "the key file is gone", errors.Is(err, fs.ErrNotExist), true)
}

func TestDisabledAPIAndDeniedPermission(t *testing.T) {
	f := start(t, sim.Options{GCP: sim.GCPOptions{DisabledAPIs: []string{"dns.googleapis.com"}, Denied: []string{"compute.networks.create"}}})
	f.refused(403, "accessNotConfigured", "Cloud DNS API has not been used", "SERVICE_DISABLED")(f.dns.ManagedZones.List(project).Do())
	f.refused(403, "forbidden", "Required 'compute.networks.create' permission")(f.insertNetwork("a"))
	equal(f, "what is still allowed", must(f.listNetworks("")), "default")
}
