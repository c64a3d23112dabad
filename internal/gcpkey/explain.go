package gcpkey

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	getKey   = "use the JSON file from `gcloud iam service-accounts keys create key.json --iam-account EMAIL` or `gcloud auth application-default login`"
	getAgain = "copy the original again without editing it, or " + getKey
)

// explainText says what a file is that holds no JSON object.
func explainText(text []byte) *Error {
	binary := !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0
	switch {
	case len(text) == 0:
		return &Error{"the file is empty", getKey}
	case binary && text[0] == 0x30: // PKCS #12 starts with an ASN.1 sequence.
		return &Error{"this looks like a .p12 key, not a JSON one", getKey}
	case binary:
		return &Error{"the file is not UTF-8 text", "save it as UTF-8, or " + getKey}
	case text[0] == '{':
		return explainSyntax(text)
	case isEncodedKey(text):
		return &Error{"the key is encoded in base64", "decode it with `base64 -d`"}
	case bytes.HasPrefix(text, []byte("-----BEGIN")), bytes.HasPrefix(text, []byte("Bag Attributes")):
		return &Error{"this is a PEM key or certificate, not a JSON key", getKey}
	case bytes.Contains(text, []byte("\n{")):
		return &Error{"a comment, code fence or other text stands before the JSON", "keep only the part from the first { to the last }"}
	}
	return &Error{"the file is not a JSON object", getKey}
}

// explainSyntax leaves out the decoder's message, which quotes the file.
func explainSyntax(text []byte) *Error {
	err := json.NewDecoder(bytes.NewReader(text)).Decode(new(any))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset-1], []byte("\n"))
		return &Error{fmt.Sprintf("the JSON is broken on line %d", line), getAgain}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return &Error{"the JSON is cut short", getAgain}
	}
	return &Error{"the file holds more than the key's JSON", getAgain}
}

// isEncodedKey recognizes the form in which Terraform, the IAM API and Kubernetes Secrets hand out a key.
func isEncodedKey(text []byte) bool {
	decoded, err := base64.StdEncoding.AppendDecode(nil, text)
	return err == nil && json.Unmarshal(decoded, new(object)) == nil
}

// explainObject says what a JSON object is that has no usable type.
func explainObject(file object) *Error {
	switch {
	case file["installed"] != nil, file["web"] != nil:
		return &Error{"this is an OAuth client secret, which identifies an application and not an account", getKey}
	case file["auths"] != nil:
		return &Error{"this is a pull secret, not Google Cloud credentials", getKey}
	case file["privateKeyData"] != nil:
		return &Error{"this is the IAM API's reply, with the key inside it", "save the output of `jq -r .privateKeyData FILE | base64 -d`"}
	case file.text("type") == "gdch_service_account":
		return &Error{"this is a key for Google Distributed Cloud, which Compute Engine does not take", getKey}
	}
	return &Error{`the JSON has no "type" that Google Cloud credentials have, such as service_account`, getKey}
}
