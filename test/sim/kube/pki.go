package kube

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"time"
)

const year = 365 * 24 * time.Hour

// PKI is a node's certificate authorities and its admin's certificate. They outlive restarts.
type PKI struct {
	serverCA, clientCA, admin tls.Certificate
}

// NewPKI makes authorities that no other node shares.
func NewPKI() (*PKI, error) {
	authority := func(name string) *x509.Certificate {
		return &x509.Certificate{Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	}
	var p PKI
	var err error
	if p.serverCA, err = issue(authority("kube-apiserver-external-signer"), nil, 10*year); err != nil {
		return nil, err
	}
	if p.clientCA, err = issue(authority("admin-kubeconfig-signer"), nil, 10*year); err != nil {
		return nil, err
	}
	p.admin, err = issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "system:admin", Organization: []string{"system:masters"}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, &p.clientCA, 10*year)
	return &p, err
}

// issue signs with the certificate's own key if ca is nil.
func issue(template *x509.Certificate, ca *tls.Certificate, life time.Duration) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if ca == nil {
		ca = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Minute), time.Now().Add(life)
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, &key.PublicKey, ca.PrivateKey)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("issuing a certificate for %s: %w", template.Subject.CommonName, err)
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

func (p *PKI) servingCertificate(names []string) (tls.Certificate, error) {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "kube-external-serving"}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return issue(template, &p.serverCA, year)
}

func (p *PKI) authenticates(state *tls.ConnectionState) bool {
	if state == nil || len(state.PeerCertificates) == 0 {
		return false
	}
	return state.PeerCertificates[0].CheckSignatureFrom(p.clientCA.Leaf) == nil
}

const kubeconfig = `apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: %s
    server: https://%s
  name: microshift
contexts:
- context:
    cluster: microshift
    namespace: default
    user: user
  name: microshift
current-context: microshift
kind: Config
preferences: {}
users:
- name: user
  user:
    client-certificate-data: %s
    client-key-data: %s
`

// Kubeconfig is the file that MicroShift writes for one of its names.
func (p *PKI) Kubeconfig(name string) ([]byte, error) {
	key, err := x509.MarshalPKCS8PrivateKey(p.admin.PrivateKey)
	if err != nil {
		return nil, err
	}
	data := func(kind string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return fmt.Appendf(nil, kubeconfig, data("CERTIFICATE", p.serverCA.Leaf.Raw), net.JoinHostPort(name, "6443"),
		data("CERTIFICATE", p.admin.Leaf.Raw), data("PRIVATE KEY", key)), nil
}
