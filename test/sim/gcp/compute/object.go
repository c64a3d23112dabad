package compute

import (
	"maps"
	"path"
	"strings"
	"time"

	"cluster-install.io/microshift-installer/test/sim/cloud"
)

// linkPrefix starts every link, whatever endpoint the client used.
const linkPrefix = "https://www.googleapis.com/compute/v1/"

type phase int

const (
	ready phase = iota
	inserting
	deleting
)

// header is what all objects have.
type header struct {
	Kind        string `json:"kind"`
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Created     string `json:"creationTimestamp,omitempty"`
	SelfLink    string `json:"selfLink"`
	Region      string `json:"region,omitempty"`
	Zone        string `json:"zone,omitempty"`

	phase  phase
	seeded bool
}

func (h *header) head() *header { return h }

func (h *header) path() string { return pathOf(h.SelfLink) }

func (h *header) noun() string { return strings.TrimPrefix(h.Kind, "compute#") }

// region is the name of the region that the object is in, or empty.
func (h *header) region() string {
	switch {
	case h.Zone != "":
		return regionOf(path.Base(h.Zone))
	case h.Region != "":
		return path.Base(h.Region)
	}
	return ""
}

// object is a resource or an operation.
type object interface{ head() *header }

// resource is what a client makes.
type resource interface {
	object
	// uses lists the links of what cannot be deleted before it.
	uses() []string
	// consumes gives its share of each quota.
	consumes() map[string]int
}

// derived is an object with fields that follow from other objects.
type derived interface{ derive(*project) }

// newHeader describes the object at a path such as projects/P/zones/Z/disks/D.
func newHeader(noun, id, at string) header {
	h := header{Kind: "compute#" + noun, ID: id, Name: path.Base(at), SelfLink: linkPrefix + at, Created: timestamp()}
	switch scope := path.Dir(path.Dir(at)); path.Base(path.Dir(scope)) {
	case "regions":
		h.Region = linkPrefix + scope
	case "zones":
		h.Zone = linkPrefix + scope
	}
	return h
}

// timestamp is in Pacific time, as Compute's are.
func timestamp() string {
	return time.Now().In(time.FixedZone("", -8*60*60)).Format("2006-01-02T15:04:05.000-07:00")
}

func pathOf(link string) string { return strings.TrimPrefix(link, linkPrefix) }

func projectOf(link string) string { return strings.Split(pathOf(link), "/")[1] }

func regionOf(zone string) string { return zone[:max(strings.LastIndex(zone, "-"), 0)] }

func describe(o resource) cloud.Resource {
	h := o.head()
	r := cloud.Resource{Type: "google_compute_" + h.noun(), ID: h.path(), Account: projectOf(h.SelfLink), Region: h.region(), Description: h.Description}
	if l, ok := o.(labelled); ok {
		r.Tags = maps.Clone(l.labelSet().Labels)
	}
	return r
}
