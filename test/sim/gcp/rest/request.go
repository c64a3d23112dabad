package rest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cluster-install.io/microshift-installer/test/sim/gcp/discovery"
)

// Request has passed the discovery check.
type Request struct {
	Method *discovery.Method
	// Action is the method without its service, such as networks.insert.
	Action string
	// Path starts at "projects/", and Params are the parameters in it.
	Path   string
	Params map[string]string
	Query  url.Values
	Body   []byte
	// User is the caller's email address.
	User string
	// Backstage is set for a test's own call, from which nothing is hidden.
	Backstage bool
}

// Only refuses the query parameters that the caller does not name, and so would ignore.
func (r *Request) Only(names ...string) error {
	for name := range r.Query {
		harmless := name == "prettyPrint" || name == "alt" && r.Query.Get(name) == "json"
		if !harmless && !slices.Contains(names, name) {
			return Unimplemented("the parameter " + name)
		}
	}
	return nil
}

// Decode refuses the fields that value has no place for.
func Decode(body []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil {
		return Unimplemented("this body: " + err.Error())
	}
	return nil
}

// Paging says how awkward listings are.
type Paging struct {
	// EmptyPages starts each listing with a page that has only a token.
	EmptyPages bool
	PageSize   int
}

const maxPage = 500

// Page cuts the requested page from items, which are sorted by key. A token holds the last key,
// so that what comes and goes between pages shifts nothing.
func Page[T any](r *Request, paging Paging, items []T, key func(T) string) (page []T, next string, err error) {
	const prefix = "after:"
	token := func(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(prefix + key)) }
	size, _ := strconv.Atoi(r.Query.Get("maxResults")) // absent is zero, which asks for the default
	if size > maxPage && strings.HasPrefix(r.Method.ID, "compute.") {
		return nil, "", Errorf("invalid", "Invalid value for field 'maxResults': '%d'. Must be less than or equal to %d", size, maxPage)
	}
	if size <= 0 {
		size = maxPage
	}
	if r.Backstage {
		paging = Paging{}
	}
	if paging.PageSize > 0 {
		size = min(size, paging.PageSize)
	}
	if given := r.Query.Get("pageToken"); given != "" {
		text, err := base64.RawURLEncoding.DecodeString(given)
		last, ok := strings.CutPrefix(string(text), prefix)
		if err != nil || !ok {
			return nil, "", Errorf("invalid", "Invalid value for field 'pageToken': '%s'. Supplied restart token is invalid.", given)
		}
		items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return key(item) <= last })
	} else if paging.EmptyPages {
		return nil, token(""), nil
	}
	if len(items) > size {
		return items[:size], token(key(items[size-1])), nil
	}
	return items, "", nil
}
