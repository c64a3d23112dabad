// Package apierr is the error that a simulated AWS service answers with.
package apierr

import (
	"fmt"
	"net/http"
)

// Error is an AWS error reply.
type Error struct {
	Status        int
	Code, Message string
	// Messages selects Route 53's second form of InvalidChangeBatch, which lists the problems.
	Messages []string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// New returns an error with HTTP status 400, as most are.
func New(code, format string, args ...any) error {
	return WithStatus(http.StatusBadRequest, code, format, args...)
}

// WithStatus returns an error with the given HTTP status.
func WithStatus(status int, code, format string, args ...any) error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}
