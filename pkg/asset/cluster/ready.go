package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/wait"
	"cluster-install.io/microshift-installer/pkg/asset"
)

const (
	readyLimit   = 5 * time.Minute
	probeTimeout = 10 * time.Second
)

// ready proves the kubeconfig from this machine.
type ready struct {
	asset.Base[Endpoint]
	opts       Options
	kubeconfig asset.Of[access]
}

func newReady(opts Options, kubeconfig asset.Of[access]) asset.Of[Endpoint] {
	return &ready{Base: asset.NewBase[Endpoint]("ready", kubeconfig, opts.Settled), opts: opts, kubeconfig: kubeconfig}
}

func (a *ready) Generate(ctx context.Context, s *asset.Step) error {
	admin := asset.Get(s, a.kubeconfig)
	client, err := a.client(admin)
	if err != nil {
		return fail.As(fail.Install, fmt.Errorf("%s: %w", KubeconfigFile, err))
	}
	endpoint := Endpoint{URL: admin.cluster.Server}
	s.Report("asking %s for the node's state", endpoint.URL)
	if err := wait.For(ctx, readyLimit, func() (err error) {
		endpoint.Version, err = probe(ctx, client, endpoint.URL)
		return err
	}); err != nil {
		return fail.As(fail.Install, fmt.Errorf("MicroShift was healthy on the node, but is not ready from here: %w", err))
	}
	a.Set(endpoint)
	s.Report("the node is Ready, with Kubernetes %s", endpoint.Version)
	return nil
}

// client verifies the server's name but dials its address: a lookup made too early is cached as missing.
func (a *ready) client(admin access) (*http.Client, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(admin.cluster.CertificateAuthorityData) {
		return nil, errors.New("its certificate authority is not PEM")
	}
	certificate, err := tls.X509KeyPair(admin.user.ClientCertificateData, admin.user.ClientKeyData)
	if err != nil {
		return nil, err
	}
	return &http.Client{Timeout: probeTimeout, Transport: &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}, ServerName: admin.cluster.TLSServerName},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return a.opts.Route.DialContext(ctx, network, net.JoinHostPort(admin.address, strconv.Itoa(platform.APIPort)))
		},
	}}, nil
}

type nodeList struct {
	Items []struct {
		Status struct {
			Conditions []struct{ Type, Status, Message string }
			NodeInfo   struct{ KubeletVersion string }
		}
	}
}

// probe returns the kubelet's version once the node is Ready.
func probe(ctx context.Context, client *http.Client, server string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server+"/api/v1/nodes", nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if _, wrongName := errors.AsType[x509.HostnameError](err); wrongName {
		return "", err
	} else if err != nil {
		// Even an unknown or not yet valid certificate can heal: the API serves others while it starts, and clocks differ.
		return "", wait.Again(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", wait.Pending("the API answered %s", response.Status)
	}
	var nodes nodeList
	if err := json.NewDecoder(io.LimitReader(response.Body, 4<<20)).Decode(&nodes); err != nil {
		return "", wait.Pending("reading the list of nodes: %w", err)
	}
	pending := wait.Pending("no node has registered")
	for _, n := range nodes.Items {
		for _, condition := range n.Status.Conditions {
			if condition.Type == "Ready" && condition.Status == "True" {
				return n.Status.NodeInfo.KubeletVersion, nil
			} else if condition.Type == "Ready" {
				pending = wait.Pending("the node is not Ready: %s", condition.Message)
			}
		}
	}
	return "", pending
}
