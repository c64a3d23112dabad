package ec2

import (
	"maps"
	"strings"
	"unicode"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

const maxToken = 64

type tokenKey struct{ action, zone, value string }

// token is a client token's first use.
type token struct {
	request string
	// id is empty while no call with the token has succeeded.
	id string
}

func (p *params) clientToken() string {
	value := p.optional("ClientToken")
	if len(value) > maxToken || strings.ContainsFunc(value, func(c rune) bool { return c > unicode.MaxASCII }) {
		p.invalid("ClientToken")
	}
	return value
}

// claim binds the request's token to its parameters, also if the call goes on to fail.
// Zone is empty for a token that holds in the whole region.
func (r *region) claim(p *params, zone string) (*token, error) {
	key := tokenKey{p.optional("Action"), zone, p.optional("ClientToken")}
	if key.value == "" {
		return &token{}, nil
	}
	form := maps.Clone(p.form)
	form.Del("DryRun")
	request := form.Encode()
	if r.tokens[key] == nil {
		r.tokens[key] = &token{request: request}
	}
	if r.tokens[key].request != request {
		return nil, apierr.New("IdempotentParameterMismatch", "Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")
	}
	return r.tokens[key], nil
}
