package dns

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

// The names of the seeded zones, which are not their domains.
const (
	// Public is example.com. PublicNamesake is private, and is listed first.
	Public         = "example-com"
	PublicNamesake = "corp-view-example-com"
	// OtherPublic is example.org.
	OtherPublic = "example-org"
	// Ambiguous and AmbiguousNamesake are both public zones of example.net. Only the first answers lookups.
	Ambiguous         = "example-net"
	AmbiguousNamesake = "abandoned-example-net"
	// Private is corp.example.com.
	Private = "corp-example-com"
)

type zone struct {
	Kind        string   `json:"kind"`
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Domain      string   `json:"dnsName"`
	Visibility  string   `json:"visibility"`
	NameServers []string `json:"nameServers"`

	project string
	answers bool
	// changes start with the zone's creation. A change's ID is its index.
	changes []change
}

func (z *zone) records() []record { return z.changes[len(z.changes)-1].result }

func (s *Service) seed(project string, answers bool) {
	for _, z := range []*zone{
		{Name: AmbiguousNamesake, Domain: "example.net.", Visibility: "public"},
		{Name: Private, Domain: "corp.example.com.", Visibility: "private", answers: answers},
		{Name: PublicNamesake, Domain: "example.com.", Visibility: "private", answers: answers},
		{Name: Public, Domain: "example.com.", Visibility: "public", answers: answers},
		{Name: Ambiguous, Domain: "example.net.", Visibility: "public", answers: answers},
		{Name: OtherPublic, Domain: "example.org.", Visibility: "public", answers: answers},
		{Name: "example-shop-com", Domain: "example-shop.com.", Visibility: "public"},
	} {
		z.Kind, z.ID, z.project = "dns#managedZone", strconv.Itoa(710000000+len(s.zones)), project
		z.NameServers = []string{"ns-cloud-a1.googledomains.invalid.", "ns-cloud-a2.googledomains.invalid."}
		records := []record{
			{recordKind, z.Domain, "NS", 21600, z.NameServers, true},
			{recordKind, z.Domain, "SOA", 21600, []string{z.NameServers[0] + " hostmaster.googledomains.invalid. 1 21600 3600 259200 300"}, true},
			{recordKind, "blog." + z.Domain, "CNAME", 300, []string{"www." + z.Domain}, true},
			{recordKind, "www." + z.Domain, "A", 300, []string{"192.0.2.80"}, true},
		}
		z.changes = []change{{Kind: changeKind, ID: "0", StartTime: time.Now().UTC(), result: sorted(records)}}
		s.zones = append(s.zones, z)
	}
}

func (s *Service) listZones(r *rest.Request) (any, error) {
	if err := r.Only("dnsName", "maxResults", "pageToken"); err != nil {
		return nil, err
	}
	domain := r.Query.Get("dnsName")
	if domain != "" && !strings.HasSuffix(domain, ".") {
		return nil, invalid("parameters.dnsName", domain)
	}
	zones := slices.DeleteFunc(slices.Clone(s.zones), func(z *zone) bool {
		return z.project != r.Params["project"] || domain != "" && z.Domain != canonical(domain)
	})
	page, next, err := rest.Page(r, s.settings().Paging, zones, func(z *zone) string { return z.Name })
	return struct {
		Kind  string  `json:"kind"`
		Zones []*zone `json:"managedZones"`
		Next  string  `json:"nextPageToken,omitempty"`
	}{"dns#managedZonesListResponse", append([]*zone{}, page...), next}, err
}
