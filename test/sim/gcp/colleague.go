package gcp

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// Do makes a call as a colleague would, past the journal, the hook, permissions and lag, and waits
// for its operation. A path that starts with "projects/" is Compute's. The status of an operation
// that failed is the one inside it.
func (c *Cloud) Do(method, path, body string) (status int, reply string) {
	if strings.HasPrefix(path, "projects/") {
		path = ComputePath + path
	}
	target := &url.URL{}
	target.Path, target.RawQuery, _ = strings.Cut("/"+strings.TrimPrefix(path, "/"), "?")
	x := c.understand(method, target, []byte(body))
	x.User, x.Backstage = "colleague@example.com", true
	var content json.RawMessage
	if x.failure == nil {
		content, x.failure = c.apply(x)
	}
	if x.failure != nil {
		content, _ = json.Marshal(x.failure.Body()) // it holds only strings and numbers
		return x.failure.HTTP, string(content)
	}
	var operation struct {
		Kind, Status, SelfLink string
		HTTPErrorStatusCode    int
	}
	if json.Unmarshal(content, &operation) != nil || operation.Kind != "compute#operation" {
		return http.StatusOK, string(content)
	}
	if operation.Status == "DONE" {
		return max(operation.HTTPErrorStatusCode, http.StatusOK), string(content)
	}
	select {
	case <-c.Compute.Finished(operation.SelfLink):
	case <-c.Compute.Closed():
		return http.StatusServiceUnavailable, string(content)
	}
	_, path, _ = strings.Cut(operation.SelfLink, ComputePath)
	return c.Do(http.MethodGet, path, "")
}
