// Package oauth simulates Google's token endpoint.
package oauth

import (
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// The identities that get a token.
const (
	ServiceAccount = "installer@simulated-project.iam.gserviceaccount.com"
	User           = "user@example.com"

	ClientID     = "simulated-client.apps.googleusercontent.com"
	ClientSecret = "simulated-client-secret"
	RefreshToken = "simulated-refresh-token"
)

const (
	scopePrefix = "https://www.googleapis.com/auth/"
	lifetime    = 3600
)

// Service issues access tokens.
type Service struct {
	// URL is the endpoint's own, which a signed assertion must name.
	URL    string
	grants sync.Map
}

// Grant is what a token stands for.
type Grant struct {
	Email  string
	Scopes []string
}

// Token is the endpoint's answer.
type Token struct {
	AccessToken string `json:"access_token"`
	ExpiresIn   int    `json:"expires_in"`
	TokenType   string `json:"token_type"`
}

// Refusal is an error as RFC 6749 spells it.
type Refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// Exchange trades a signed assertion or a refresh token for an access token.
func (s *Service) Exchange(form url.Values) (Token, *Refusal) {
	grant, refusal := s.grant(form)
	if refusal != nil {
		return Token{}, refusal
	}
	token := "simulated." + rand.Text()
	s.grants.Store(token, grant)
	return Token{token, lifetime - 1, "Bearer"}, nil
}

func (s *Service) grant(form url.Values) (Grant, *Refusal) {
	switch kind := form.Get("grant_type"); kind {
	case "urn:ietf:params:oauth:grant-type:jwt-bearer":
		claims, refusal := s.verify(form.Get("assertion"))
		if refusal != nil {
			return Grant{}, refusal
		}
		scopes := strings.Fields(claims.Scope)
		if len(scopes) == 0 || slices.ContainsFunc(scopes, func(scope string) bool { return !strings.HasPrefix(scope, scopePrefix) }) {
			return Grant{}, &Refusal{"invalid_scope", "Invalid OAuth scope or ID token audience provided."}
		}
		return Grant{ServiceAccount, scopes}, nil
	case "refresh_token":
		if form.Get("client_id") != ClientID || form.Get("client_secret") != ClientSecret {
			return Grant{}, &Refusal{"invalid_client", "The OAuth client was not found."}
		}
		if form.Get("refresh_token") != RefreshToken {
			return Grant{}, &Refusal{"invalid_grant", "Token has been expired or revoked."}
		}
		return Grant{User, []string{scopePrefix + "cloud-platform"}}, nil
	default:
		return Grant{}, &Refusal{"unsupported_grant_type", "Invalid grant_type: " + kind}
	}
}

// Bearer returns the grant behind an Authorization header.
func (s *Service) Bearer(header string) (Grant, bool) {
	token, isBearer := strings.CutPrefix(header, "Bearer ")
	grant, ok := s.grants.Load(token)
	if !isBearer || !ok {
		return Grant{}, false
	}
	return grant.(Grant), true
}
