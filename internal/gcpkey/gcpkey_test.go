package gcpkey

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

// canary stands in every value, so that a message which quotes one is caught.
const canary = "c4nary"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	rsaKey  = must(rsa.GenerateKey(rand.Reader, 2048))
	pkcs8   = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(rsaKey))}))
	pkcs1   = string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(rsaKey)}))
	account = object{"type": "service_account", "project_id": "my-project", "client_email": canary, "private_key": pkcs8}
	user    = object{"type": "authorized_user", "client_id": canary, "client_secret": canary, "refresh_token": canary}
	outside = object{"type": "external_account", "audience": canary, "subject_token_type": canary, "credential_source": object{"file": canary}}
	acting  = object{"type": "impersonated_service_account", "service_account_impersonation_url": canary, "source_credentials": user}
)

func (o object) with(field string, value any) object {
	changed := maps.Clone(o)
	changed[field] = value
	return changed
}

func (o object) file() string { return string(must(json.MarshalIndent(o, "", "  "))) + "\n" }

func TestReadAcceptsEachType(t *testing.T) {
	workforce := user.with("type", "external_account_authorized_user").with("token_url", canary)
	for _, file := range []object{account, account.with("private_key", pkcs1), user, outside, workforce, acting, acting.with("source_credentials", account)} {
		key, err := Read(strings.NewReader(file.file()))
		if err != nil || key.Type != file["type"] || key.Project != file.text("project_id") || string(key.JSON) != file.file() {
			t.Errorf("%s: got type %q, project %q, error %v", file["type"], key.Type, key.Project, err)
		}
	}
}

func TestReadDecodesWhatWindowsSaves(t *testing.T) {
	want := strings.ReplaceAll(account.file(), "\n", "\r\n")
	for name, saved := range map[string]string{
		"CRLF":     want,
		"BOM":      "\uFEFF" + want,
		"UTF-16LE": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(want)),
		"UTF-16BE": must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(want)),
	} {
		if key, err := Read(strings.NewReader(saved)); err != nil || string(key.JSON) != want {
			t.Errorf("%s: got %d bytes, want %d; error %v", name, len(key.JSON), len(want), err)
		}
	}
}

func TestReadSaysWhatAWrongFileIs(t *testing.T) {
	good := account.file()
	for name, tc := range map[string]struct{ file, cause string }{
		"empty":           {" \n", "is empty"},
		"too large":       {good + strings.Repeat(" ", maxSize), "64 KiB"},
		"desktop client":  {object{"installed": user}.file(), "OAuth client secret"},
		"web client":      {object{"web": user}.file(), "OAuth client secret"},
		"pull secret":     {object{"auths": user}.file(), "pull secret"},
		"API reply":       {object{"privateKeyData": canary}.file(), "IAM API"},
		"air-gapped":      {account.with("type", "gdch_service_account").file(), "Distributed Cloud"},
		"unknown type":    {account.with("type", canary).file(), `no "type"`},
		"null":            {"null", `no "type"`},
		"p12":             {"\x30\x82\x09\xb4\x02\x01\x03" + canary, ".p12"},
		"Latin-1":         {strings.Replace(good, canary, "\xe9", 1), "not UTF-8"},
		"PEM":             {pkcs8, "PEM"},
		"base64":          {base64.StdEncoding.EncodeToString([]byte(good)), "base64"},
		"API key":         {canary, "not a JSON object"},
		"list":            {"[" + good + "]", "not a JSON object"},
		"fenced":          {"```json\n" + good + "```\n", "before the JSON"},
		"truncated":       {good[:len(good)/2], "cut short"},
		"twice":           {good + good, "more than the key"},
		"through echo":    {strings.ReplaceAll(good, `\n`, "\n"), "broken on line 3"},
		"no private key":  {account.with("private_key", nil).file(), "no private_key"},
		"no email":        {account.with("client_email", 7).file(), "no client_email"},
		"escaped twice":   {strings.ReplaceAll(good, `\n`, `\\n`), "private_key is damaged"},
		"key lost a line": {account.with("private_key", pkcs8[:93]+pkcs8[158:]).file(), "private_key is damaged"},
		"no token":        {user.with("refresh_token", "").file(), "no refresh_token"},
		"no source":       {outside.with("credential_source", canary).file(), "no credential_source"},
		"bad source":      {acting.with("source_credentials", user.with("client_id", nil)).file(), "incomplete or damaged"},
	} {
		_, err := Read(strings.NewReader(tc.file))
		bad, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(bad.Cause, tc.cause) || bad.Fix == "" || strings.Contains(err.Error(), canary) {
			t.Errorf("%s: got %v, want %q with a fix and no quote", name, err, tc.cause)
		}
	}
}

func TestReadPassesOnTheReadersError(t *testing.T) {
	if _, err := Read(iotest.ErrReader(iotest.ErrTimeout)); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %v", err)
	}
}
