// Package gcpkey reads a Google Cloud credentials file, and says what a wrong one is.
package gcpkey

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A real file has a few kilobytes.
const maxSize = 64 << 10

const (
	serviceAccount = "service_account"
	impersonated   = "impersonated_service_account"
)

// required holds, for each type that works with Compute Engine, the fields without which
// Google's auth library gets no token.
var required = map[string][]string{
	serviceAccount:                     {"client_email", "private_key"},
	"authorized_user":                  {"client_id", "client_secret", "refresh_token"},
	"external_account":                 {"audience", "subject_token_type", "credential_source"},
	"external_account_authorized_user": {"client_id", "client_secret", "refresh_token", "token_url"},
	impersonated:                       {"service_account_impersonation_url", "source_credentials"},
}

// Key is a credentials file that is complete for its type.
type Key struct {
	// Type is the file's "type", such as service_account.
	Type string
	// Project is the project that a service account belongs to. Other types name none.
	Project string
	// JSON is the file in UTF-8, without a byte-order mark. It is secret.
	JSON []byte
}

// Error says why a file is no use. It never quotes the file.
type Error struct {
	Cause, Fix string
}

func (e *Error) Error() string { return e.Cause + "; " + e.Fix }

// object is a JSON object.
type object map[string]any

func (o object) text(field string) string {
	s, _ := o[field].(string)
	return s
}

// Read reads a credentials file of up to 64 KiB. Any error that is not r's own is an *Error.
func Read(r io.Reader) (Key, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return Key{}, err
	}
	if len(raw) > maxSize {
		return Key{}, &Error{"the file is larger than 64 KiB, which no key is", getKey}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	var file object
	if err != nil || !utf8.Valid(text) || json.Unmarshal(text, &file) != nil {
		return Key{}, explainText(bytes.TrimSpace(text))
	}
	if err := check(file); err != nil {
		return Key{}, err
	}
	return Key{Type: file.text("type"), Project: file.text("project_id"), JSON: text}, nil
}

func check(file object) error {
	kind := file.text("type")
	fields, known := required[kind]
	if !known {
		return explainObject(file)
	}
	for _, field := range fields {
		if !file.has(field) {
			return &Error{"these " + kind + " credentials have no " + field, getAgain}
		}
	}
	switch kind {
	case serviceAccount:
		if !isPrivateKey(file.text("private_key")) {
			return &Error{"the service account's private_key is damaged", getAgain}
		}
	case impersonated:
		source, _ := file["source_credentials"].(map[string]any)
		if check(source) != nil {
			return &Error{"the source_credentials that impersonate the service account are incomplete or damaged",
				"run `gcloud auth application-default login --impersonate-service-account EMAIL` again"}
		}
	}
	return nil
}

func (o object) has(field string) bool {
	if field == "credential_source" || field == "source_credentials" {
		inner, _ := o[field].(map[string]any)
		return len(inner) > 0
	}
	return o.text(field) != ""
}

// isPrivateKey does now what the auth library leaves until the first request.
func isPrivateKey(text string) bool {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return false
	}
	if _, err := x509.ParsePKCS8PrivateKey(block.Bytes); err == nil {
		return true
	}
	_, err := x509.ParsePKCS1PrivateKey(block.Bytes)
	return err == nil
}
