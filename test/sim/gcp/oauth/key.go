package oauth

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"strings"
	"sync"
	"time"
)

// key is shared by a process's simulators, since it is slow to make.
var key = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// KeyFile returns the service account's key, which names this endpoint in place of Google's.
func (s *Service) KeyFile(project string) ([]byte, error) {
	private, err := key()
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(struct {
		Type     string `json:"type"`
		Project  string `json:"project_id"`
		KeyID    string `json:"private_key_id"`
		Key      string `json:"private_key"`
		Email    string `json:"client_email"`
		TokenURI string `json:"token_uri"`
	}{"service_account", project, "simulated", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), ServiceAccount, s.URL}, "", "  ")
}

type claims struct {
	Iss, Aud, Scope string
	Iat, Exp        int64
}

func (s *Service) verify(assertion string) (claims, *Refusal) {
	var header struct{ Alg string }
	var c claims
	parts := strings.Split(assertion, ".")
	if len(parts) != 3 || !decode(parts[0], &header) || !decode(parts[1], &c) {
		return c, &Refusal{"invalid_request", "Bad Request"}
	}
	now := time.Now().Unix()
	const skew = 300
	switch {
	case c.Iss != ServiceAccount:
		return c, &Refusal{"invalid_grant", "Invalid grant: account not found"}
	case header.Alg != "RS256" || !signed(parts[0]+"."+parts[1], parts[2]):
		return c, &Refusal{"invalid_grant", "Invalid JWT Signature."}
	case c.Aud != s.URL:
		return c, &Refusal{"invalid_grant", "Invalid JWT: Failed audience check."}
	case c.Exp < now || c.Iat > now+skew || c.Exp-c.Iat > lifetime+skew:
		return c, &Refusal{"invalid_grant", "Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable timeframe. Check your iat and exp values in the JWT claim."}
	}
	return c, nil
}

func decode(part string, value any) bool {
	content, err := base64.RawURLEncoding.DecodeString(part)
	return err == nil && json.Unmarshal(content, value) == nil
}

func signed(text, signature string) bool {
	private, err := key()
	if err != nil {
		return false
	}
	raw, err := base64.RawURLEncoding.DecodeString(signature)
	digest := sha256.Sum256([]byte(text))
	return err == nil && rsa.VerifyPKCS1v15(&private.PublicKey, crypto.SHA256, digest[:], raw) == nil
}
