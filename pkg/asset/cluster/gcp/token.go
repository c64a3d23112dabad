package gcp

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"cloud.google.com/go/auth"

	"cluster-install.io/microshift-installer/internal/platform"
)

const renewAdvice = "renew the Google Cloud credentials (`gcloud auth application-default login`, or a new key), and check this machine's clock"

// tokenError is a request that was never sent, for want of a token.
type tokenError struct{ error }

func (e tokenError) Unwrap() error { return e.error }

// passingStatus is how federation, impersonation and the metadata server report a reply, for which they have no type in common.
var passingStatus = regexp.MustCompile(`(status code|Received) (408|429|5\d\d)\b`)

func explainToken(err error) error {
	if strings.Contains(err.Error(), `unable to parse "`) {
		// The rest of that error is the program's output, token and all.
		return &platform.Fault{Outcome: platform.Refused, Err: errors.New(
			"the program that the credentials name has printed, or cached, something other than one JSON object; run it yourself to see what")}
	}
	text := err.Error()
	if reply, ok := errors.AsType[*auth.Error](err); ok && reply.Response != nil {
		text = fmt.Sprint("status code ", reply.Response.StatusCode)
	}
	if _, unanswered := errors.AsType[*url.Error](err); unanswered || passingStatus.MatchString(text) {
		return &platform.Fault{Outcome: platform.Deferred, Err: fmt.Errorf("getting a token: %w", err)}
	}
	return &platform.Fault{Outcome: platform.Refused, Err: fmt.Errorf("the credentials give no token (%w); %s", err, renewAdvice)}
}
