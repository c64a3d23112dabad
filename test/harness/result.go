package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// Result is a finished command.
type Result struct {
	t    testing.TB
	Args []string
	// Code is -1 after a fatal signal.
	Code           int
	Stdout, Stderr string
	State          *os.ProcessState
}

func (r Result) String() string {
	return fmt.Sprintf("$ microshift-installer %s\nexit %d\n--- stderr\n%s--- stdout\n%s", strings.Join(r.Args, " "), r.Code, r.Stderr, r.Stdout)
}

// Exits ends the test unless the command had this exit code and printed each text, on either stream.
func (r Result) Exits(code int, texts ...string) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit %d\n%s", code, r)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Fatalf("want it to say %q\n%s", text, r)
		}
	}
	return r
}

// OK is Exits(0).
func (r Result) OK(texts ...string) Result {
	r.t.Helper()
	return r.Exits(0, texts...)
}

// Decode reads standard output as JSON.
func (r Result) Decode(value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), value); err != nil {
		r.t.Fatalf("%v\n%s", err, r)
	}
}
