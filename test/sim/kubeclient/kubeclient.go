// Package kubeclient reads a simulated cluster through a kubeconfig, without the build time of client-go.
package kubeclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"gopkg.in/yaml.v3"
)

type kubeconfig struct {
	Clusters []struct {
		Cluster struct {
			Server     string `yaml:"server"`
			ServerName string `yaml:"tls-server-name"`
			ProxyURL   string `yaml:"proxy-url"`
			CA         data   `yaml:"certificate-authority-data"`
		} `yaml:"cluster"`
	} `yaml:"clusters"`
	Users []struct {
		User struct {
			Certificate data `yaml:"client-certificate-data"`
			Key         data `yaml:"client-key-data"`
		} `yaml:"user"`
	} `yaml:"users"`
}

type data []byte

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *data) UnmarshalYAML(node *yaml.Node) (err error) {
	*d, err = base64.StdEncoding.DecodeString(node.Value)
	return err
}

// Client talks to the only cluster of a kubeconfig, as its only user.
type Client struct {
	Server string
	TLS    *tls.Config
	proxy  *url.URL
}

// New uses proxyURL if the kubeconfig names no proxy. One of them must: a simulated name is never looked up for real.
func New(content []byte, proxyURL string) (*Client, error) {
	var config kubeconfig
	if err := yaml.Unmarshal(content, &config); err != nil {
		return nil, err
	}
	if len(config.Clusters) != 1 || len(config.Users) != 1 {
		return nil, errors.New("the kubeconfig does not have exactly one cluster and one user")
	}
	cluster, user := config.Clusters[0].Cluster, config.Users[0].User
	proxy, err := url.Parse(cmp.Or(cluster.ProxyURL, proxyURL))
	if err != nil || proxy.Host == "" {
		return nil, errors.New("the kubeconfig has no usable proxy-url")
	}
	certificate, err := tls.X509KeyPair(user.Certificate, user.Key)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig's client certificate: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(cluster.CA) {
		return nil, errors.New("the kubeconfig has no certificate authority")
	}
	return &Client{cluster.Server, &tls.Config{RootCAs: roots, ServerName: cluster.ServerName, Certificates: []tls.Certificate{certificate}}, proxy}, nil
}

// Get returns the status code and body of a path, over a new connection.
func (c *Client) Get(ctx context.Context, path, accept string) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Server+path, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", accept)
	transport := &http.Transport{Proxy: http.ProxyURL(c.proxy), TLSClientConfig: c.TLS, DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, body, err
}
