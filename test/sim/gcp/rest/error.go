// Package rest holds what Google's simulated JSON APIs share: requests, errors and pages.
package rest

import (
	"fmt"
	"net/http"
)

// Error is a refusal.
type Error struct {
	HTTP            int
	Reason, Message string
	// Status is the canonical code, which only errors from Google's front end carry.
	Status string
	Info   *ErrorInfo
	// OperationCode is set for an error that can also come inside an operation.
	OperationCode string
	// Violation marks a request that no test may send.
	Violation bool
}

// ErrorInfo is the machine-readable cause of an error.
type ErrorInfo struct {
	Reason   string            `json:"reason"`
	Domain   string            `json:"domain"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

func (e *Error) Error() string { return e.Reason + ": " + e.Message }

// Errorf returns an error with the HTTP status that goes with its reason.
func Errorf(reason, format string, args ...any) *Error {
	e := &Error{HTTP: http.StatusBadRequest, Reason: reason, Message: fmt.Sprintf(format, args...)}
	switch reason {
	case "authError":
		e.HTTP, e.Status = http.StatusUnauthorized, "UNAUTHENTICATED"
	case "accessNotConfigured", "insufficientPermissions":
		e.HTTP, e.Status = http.StatusForbidden, "PERMISSION_DENIED"
	case "forbidden", "quotaExceeded", "rateLimitExceeded":
		e.HTTP = http.StatusForbidden
	case "notFound":
		e.HTTP = http.StatusNotFound
	case "alreadyExists":
		e.HTTP = http.StatusConflict
	case "conditionNotMet", "preconditionFailed":
		e.HTTP = http.StatusPreconditionFailed
	case "internalError":
		e.HTTP = http.StatusInternalServerError
	case "backendError":
		e.HTTP, e.Status = http.StatusServiceUnavailable, "UNAVAILABLE"
	}
	return e
}

// Violation refuses a request that Google's documents do not allow.
func Violation(format string, args ...any) *Error {
	e := Errorf("invalid", format, args...)
	e.Violation = true
	return e
}

// Unimplemented refuses what Google would understand and the simulator does not.
func Unimplemented(what string) *Error { return Violation("the simulator does not implement %s", what) }

// OrInOperation gives the error the code that it has inside an operation.
func (e *Error) OrInOperation(code string) *Error {
	e.OperationCode = code
	return e
}

// Because adds an ErrorInfo.
func (e *Error) Because(reason, domain string, metadata map[string]string) *Error {
	e.Info = &ErrorInfo{reason, domain, metadata}
	return e
}

// Body is the error as it goes on the wire.
func (e *Error) Body() any {
	type item struct {
		Message string `json:"message"`
		Domain  string `json:"domain"`
		Reason  string `json:"reason"`
	}
	type detail struct {
		Type string `json:"@type"`
		*ErrorInfo
	}
	var body struct {
		Error struct {
			Code    int      `json:"code"`
			Message string   `json:"message"`
			Errors  []item   `json:"errors"`
			Status  string   `json:"status,omitempty"`
			Details []detail `json:"details,omitempty"`
		} `json:"error"`
	}
	domain := "global"
	if e.Reason == "quotaExceeded" || e.Reason == "rateLimitExceeded" || e.Reason == "accessNotConfigured" {
		domain = "usageLimits"
	}
	out := &body.Error
	out.Code, out.Message, out.Status, out.Errors = e.HTTP, e.Message, e.Status, []item{{e.Message, domain, e.Reason}}
	if e.Info != nil {
		out.Details = []detail{{"type.googleapis.com/google.rpc.ErrorInfo", e.Info}}
	}
	return body
}
