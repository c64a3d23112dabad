package gcp

import "regexp"

// reach is how wide a collection's names are, spelt as in a path.
type reach string

const (
	global   reach = "global"
	regional reach = "regions"
	zonal    reach = "zones"
)

// place is all of a project, one region or one zone.
type place struct {
	reach reach
	name  string
}

// ref names a Compute resource.
type ref struct {
	project string
	place
	collection, name string
}

// String is the resource's path, which is also Terraform's ID for it.
func (r ref) String() string {
	where := string(r.reach)
	if r.reach != global {
		where += "/" + r.place.name
	}
	return "projects/" + r.project + "/" + where + "/" + r.collection + "/" + r.name
}

var refSyntax = regexp.MustCompile(`(?:^|/)projects/([a-z0-9.:-]+)/(?:global|(regions|zones)/([a-z0-9-]+))/([a-zA-Z]+)/([a-z0-9-]+)$`)

// parseRef reads a path or a URL.
func parseRef(text string) (ref, bool) {
	parts := refSyntax.FindStringSubmatch(text)
	if parts == nil {
		return ref{}, false
	}
	r := ref{project: parts[1], place: place{reach(parts[2]), parts[3]}, collection: parts[4], name: parts[5]}
	if r.reach == "" {
		r.reach = global
	}
	return r, true
}
