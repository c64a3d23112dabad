package gcp

import (
	"encoding/json"
	"net/http"
	"net/url"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

// Answer plays a service that replies to a GET with something of the test's choice.
func (c *Cloud) Answer(path, reply string) {
	x := c.understand(http.MethodGet, &url.URL{Path: path}, nil)
	_, _ = c.conclude(x, func(*rest.Request) (any, error) { return json.RawMessage(reply), nil })
}
