package route53

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	maxName, maxLabel = 255, 63
	maxTXTString      = 255
)

var (
	txtValue  = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"(?: *"(?:[^"\\]|\\.)*")*$`)
	txtString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// record is a record set. Its name is canonical, and it never changes.
type record struct {
	name, kind string
	ttl        int
	values     []string
	seeded     bool
}

type recordXML struct {
	Name    string
	Type    string
	TTL     *int
	Values  []valueXML `xml:"ResourceRecords>ResourceRecord"`
	Unknown []unknown  `xml:",any"`
}

type valueXML struct{ Value string }

type unknown struct{ XMLName xml.Name }

// canonical is lower case with a trailing dot, and has a wildcard as *.
func canonical(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, `\052`, "*")), ".") + "."
}

func escaped(name string) string { return strings.ReplaceAll(name, "*", `\052`) }

// compareNames compares com.example.www. as text, dots included, which puts demo-2 before demo.
func compareNames(a, b string) int {
	key := func(name string) string {
		labels := strings.Split(strings.TrimSuffix(name, "."), ".")
		slices.Reverse(labels)
		return strings.Join(labels, ".") + "."
	}
	return strings.Compare(key(a), key(b))
}

func compareRecords(a, b record) int {
	return cmp.Or(compareNames(a.name, b.name), strings.Compare(a.kind, b.kind))
}

func (r record) String() string {
	return fmt.Sprintf("[name='%s', type='%s']", escaped(r.name), r.kind)
}

func (r record) sameContent(other record) bool {
	return r.ttl == other.ttl && slices.Equal(slices.Sorted(slices.Values(r.values)), slices.Sorted(slices.Values(other.values)))
}

func (x recordXML) record() (record, error) {
	switch {
	case len(x.Unknown) > 0:
		return record{}, invalidInput("The element %s is not recognized", x.Unknown[0].XMLName.Local)
	case !slices.Contains([]string{"A", "AAAA", "CAA", "CNAME", "MX", "NS", "SOA", "SRV", "TXT"}, x.Type):
		return record{}, invalidInput("Invalid XML ; Value '%s' is not a record type", x.Type)
	case x.TTL == nil || len(x.Values) == 0:
		return record{}, invalidInput("Invalid request: Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords], or TrafficPolicyInstanceId], but found none")
	}
	r := record{name: canonical(x.Name), kind: x.Type, ttl: *x.TTL}
	for _, v := range x.Values {
		r.values = append(r.values, v.Value)
	}
	return r, nil
}

// flaw returns what is wrong with the record in itself, or nothing.
func (r record) flaw() string {
	fatal := func(problem, value string) string {
		return fmt.Sprintf("Invalid Resource Record: 'FATAL problem: %s encountered with '%s''", problem, value)
	}
	labels := strings.Split(strings.TrimSuffix(r.name, "."), ".")
	if len(r.name) > maxName || slices.ContainsFunc(labels, func(l string) bool { return l == "" || len(l) > maxLabel }) {
		return fatal("DomainLabelTooLong (Domain label is empty or too long)", r.name)
	}
	for _, value := range r.values {
		addr, _ := netip.ParseAddr(value)
		switch {
		case r.kind == "A" && !addr.Is4():
			return fatal("ARRDATAIllegalIPv4Address (Value is not a valid IPv4 address)", value)
		case r.kind == "TXT" && !txtValue.MatchString(value):
			return fatal("InvalidCharacterString (Value should be enclosed in quotation marks)", value)
		case r.kind == "TXT" && slices.ContainsFunc(txtString.FindAllString(value, -1), func(s string) bool { return len(s) > maxTXTString+len(`""`) }):
			return fatal("CharacterStringTooLong (Value is too long)", value)
		}
	}
	return ""
}

type recordPage struct {
	Records     []recordXML `xml:"ResourceRecordSets>ResourceRecordSet"`
	IsTruncated bool
	NextName    string `xml:"NextRecordName,omitempty"`
	NextType    string `xml:"NextRecordType,omitempty"`
	MaxItems    int
}

// listRecords takes name and type as the place to start, not as a filter. Pending changes are included.
func (s *Service) listRecords(z *zone, query url.Values) (any, error) {
	size, err := s.pageSize(query, 300, "name", "type")
	if err != nil {
		return nil, err
	}
	if query.Has("type") && !query.Has("name") {
		return nil, invalidInput("The input is not valid: type needs name")
	}
	start, _ := slices.BinarySearchFunc(z.records(), record{name: canonical(query.Get("name")), kind: query.Get("type")}, compareRecords)
	page := recordPage{MaxItems: size}
	for _, r := range z.records()[start:] {
		if len(page.Records) == size {
			page.IsTruncated, page.NextName, page.NextType = true, escaped(r.name), r.kind
			break
		}
		x := recordXML{Name: escaped(r.name), Type: r.kind, TTL: &r.ttl}
		for _, value := range r.values {
			x.Values = append(x.Values, valueXML{value})
		}
		page.Records = append(page.Records, x)
	}
	return page, nil
}
