package dns

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

const recordKind = "dns#resourceRecordSet"

var (
	recordName = regexp.MustCompile(`^(\*\.)?([a-z0-9_-]{1,63}\.)+$`)
	// textString is one string of a TXT value. Outside quotes a space starts the next.
	textString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s"]+`)
)

type record struct {
	Kind string   `json:"kind"`
	Name string   `json:"name"`
	Type string   `json:"type"`
	TTL  int      `json:"ttl"`
	Data []string `json:"rrdatas"`

	seeded bool
}

func (r record) key() string { return r.Name + " " + r.Type }

func (r record) String() string { return fmt.Sprintf("%s (%s)", r.Name, r.Type) }

func sorted(records []record) []record {
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.key(), b.key()) })
	return records
}

func canonical(name string) string { return strings.ReplaceAll(strings.ToLower(name), `\052`, "*") }

func within(name, domain string) bool { return name == domain || strings.HasSuffix(name, "."+domain) }

// normalize checks a record set from a request, and spells it as it is stored.
func (z *zone) normalize(r *record, field string) error {
	r.Kind, r.Name = recordKind, canonical(r.Name)
	switch {
	case !recordName.MatchString(r.Name) || len(r.Name) > 254 || !within(r.Name, z.Domain):
		return invalid(field+".name", r.Name)
	case r.TTL < 0:
		return invalid(field+".ttl", fmt.Sprint(r.TTL))
	case len(r.Data) == 0:
		return rest.Errorf("required", "The '%s.rrdata' parameter is required but was missing.", field)
	}
	for i, value := range r.Data {
		var ok bool
		switch r.Type {
		case "A", "AAAA":
			addr, err := netip.ParseAddr(value)
			ok = err == nil && addr.Is4() == (r.Type == "A")
		case "CNAME", "NS":
			ok = recordName.MatchString(value)
		case "TXT":
			r.Data[i], ok = quoteText(value)
		default:
			return rest.Unimplemented("the record type " + r.Type)
		}
		if !ok {
			return invalid(fmt.Sprintf("%s.rrdata[%d]", field, i), value)
		}
	}
	return nil
}

func quoteText(value string) (string, bool) {
	parts := textString.FindAllString(value, -1)
	ok := len(parts) > 0 && strings.TrimSpace(textString.ReplaceAllString(value, "")) == ""
	for i, part := range parts {
		if part[0] != '"' {
			parts[i] = `"` + part + `"`
		}
		ok = ok && len(parts[i])-len(`""`)-strings.Count(part, `\"`) <= 255
	}
	return strings.Join(parts, " "), ok
}

// shown copies records for a reply.
func (s *Service) shown(records []record) []record {
	records = append([]record{}, records...)
	if s.settings().Variants.EscapedWildcard {
		for i := range records {
			records[i].Name = strings.Replace(records[i].Name, "*", `\052`, 1)
		}
	}
	return records
}

func (s *Service) listRecords(r *rest.Request, z *zone) (any, error) {
	name, kind := canonical(r.Query.Get("name")), r.Query.Get("type")
	if name == "" && kind != "" {
		return nil, rest.Errorf("required", "The 'parameters.name' parameter is required but was missing.")
	}
	if name != "" && !recordName.MatchString(name) {
		return nil, invalid("parameters.name", name)
	}
	records := slices.DeleteFunc(slices.Clone(z.records()), func(r record) bool {
		return name != "" && r.Name != name || kind != "" && r.Type != kind
	})
	page, next, err := rest.Page(r, s.settings().Paging, records, record.key)
	return struct {
		Kind    string   `json:"kind"`
		Records []record `json:"rrsets"`
		Next    string   `json:"nextPageToken,omitempty"`
	}{"dns#resourceRecordSetsListResponse", s.shown(page), next}, err
}
