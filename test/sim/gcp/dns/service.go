// Package dns simulates Cloud DNS.
package dns

import (
	"slices"
	"strings"
	"sync"
	"time"

	"cluster-install.io/microshift-installer/test/sim/cloud"
	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

// Settings are what a test can vary.
type Settings struct {
	// Pending lasts until a change is done, and Serve from the change until the name servers have it.
	Pending, Serve, NegativeCache time.Duration
	Paging                        rest.Paging
	// VPN lets lookups see private zones.
	VPN      bool
	Variants Variants
}

// Variants switch to the other answer where what Cloud DNS does is not known for certain.
type Variants struct {
	// EscapedWildcard: a wildcard comes back as \052, not as *.
	EscapedWildcard bool
	// PreconditionFailed: a deletion that does not match has that reason, not conditionNotMet.
	PreconditionFailed bool
	// AbsentIsMismatch: deleting a record set that is not there is 412, not 404.
	AbsentIsMismatch bool
}

// Service is Cloud DNS for every project.
type Service struct {
	settings func() Settings

	mu     sync.Mutex
	zones  []*zone
	misses map[string]time.Time
}

// New seeds each project with the same zones. Only the first project's answer lookups.
func New(settings func() Settings, projects ...string) *Service {
	s := &Service{settings: settings, misses: map[string]time.Time{}}
	for i, project := range projects {
		s.seed(project, i == 0)
	}
	return s
}

// Do applies one request and returns the content of the reply.
func (s *Service) Do(r *rest.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.zones, func(z *zone) bool { return z.project == r.Params["project"] }) {
		return nil, rest.Errorf("forbidden", "Forbidden")
	}
	var do func(*rest.Request, *zone) (any, error)
	var query []string
	switch r.Action {
	case "managedZones.list":
		return s.listZones(r)
	case "managedZones.get":
		do = func(_ *rest.Request, z *zone) (any, error) { return z, nil }
	case "resourceRecordSets.list":
		do, query = s.listRecords, []string{"name", "type", "maxResults", "pageToken"}
	case "changes.create":
		// Google promises nothing of this ID, so a repeat is a new change.
		do, query = s.createChange, []string{"clientOperationId"}
	case "changes.get":
		do = s.getChange
	default:
		return nil, rest.Unimplemented("this method")
	}
	if err := r.Only(query...); err != nil {
		return nil, err
	}
	name := r.Params["managedZone"]
	for _, z := range s.zones {
		if z.project == r.Params["project"] && (z.Name == name || z.ID == name) {
			return do(r, z)
		}
	}
	return nil, notFound("parameters.managedZone", name)
}

// Resources lists the record sets that clients made.
func (s *Service) Resources() []cloud.Resource {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []cloud.Resource
	for _, z := range s.zones {
		for _, r := range z.records() {
			if !r.seeded {
				all = append(all, cloud.Resource{
					Type: "google_dns_record_set", Account: z.project,
					ID:     "projects/" + z.project + "/managedZones/" + z.Name + "/rrsets/" + r.Name + "/" + r.Type,
					Record: &cloud.Record{Name: strings.TrimSuffix(r.Name, "."), Type: r.Type, Values: slices.Clone(r.Data)},
				})
			}
		}
	}
	return all
}

func notFound(field, name string) *rest.Error {
	return rest.Errorf("notFound", "The '%s' resource named '%s' does not exist.", field, name)
}

func invalid(field, value string) *rest.Error {
	return rest.Errorf("invalid", "Invalid value for '%s': '%s'", field, value)
}
