package ec2

import (
	"encoding/xml"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

// params reads a request. It keeps the first problem, and notes what was read,
// so that a parameter no action looked at is an error instead of being ignored.
type params struct {
	form url.Values
	read map[string]bool
	err  error
}

func newParams(form url.Values) *params { return &params{form: form, read: map[string]bool{}} }

// done is called after the last read and before the first change.
func (p *params) done() error {
	dryRun := p.boolean("DryRun", false)
	for _, name := range slices.Sorted(maps.Keys(p.form)) {
		if !p.read[name] {
			return apierr.New("UnknownParameter", "The parameter %s is not recognized", name)
		}
	}
	if p.err == nil && dryRun {
		return apierr.WithStatus(http.StatusPreconditionFailed, "DryRunOperation", "Request would have succeeded, but DryRun flag is set.")
	}
	return p.err
}

func (p *params) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *params) has(name string) bool { return p.form.Has(name) }

func (p *params) optional(name string) string {
	p.read[name] = true
	return p.form.Get(name)
}

func (p *params) required(name string) string {
	value := p.optional(name)
	if value == "" {
		p.missing(name)
	}
	return value
}

func (p *params) missing(name string) {
	p.fail(apierr.New("MissingParameter", "The request must contain the parameter %s", name))
}

func (p *params) invalid(name string) {
	p.fail(invalidValue("Value (%s) for parameter %s is invalid.", p.form.Get(name), name))
}

// oneOf returns fallback for an absent parameter.
func (p *params) oneOf(name, fallback string, others ...string) string {
	value := p.optional(name)
	if !p.has(name) {
		return fallback
	}
	if value != fallback && !slices.Contains(others, value) {
		p.invalid(name)
	}
	return value
}

func (p *params) boolean(name string, fallback bool) bool {
	return p.oneOf(name, strconv.FormatBool(fallback), "true", "false") == "true"
}

func (p *params) integer(name string, fallback, lowest, highest int) int {
	if !p.has(name) {
		return fallback
	}
	n, err := strconv.Atoi(p.optional(name))
	if err != nil || n < lowest || n > highest {
		p.invalid(name)
	}
	return n
}

// cidr drops host bits without a word, as EC2 does.
func (p *params) cidr(name string, ipv6 bool) netip.Prefix {
	prefix, err := netip.ParsePrefix(p.required(name))
	if err != nil || prefix.Addr().Is6() != ipv6 {
		p.invalid(name)
	}
	return prefix.Masked()
}

// members returns the names of a list's elements: name.1, name.2 and so on.
func (p *params) members(name string) []string {
	var members []string
	for n := 1; ; n++ {
		member := name + "." + strconv.Itoa(n)
		if !p.hasUnder(member) {
			return members
		}
		members = append(members, member)
	}
}

func (p *params) hasUnder(member string) bool {
	for name := range p.form {
		if name == member || strings.HasPrefix(name, member+".") {
			return true
		}
	}
	return false
}

func (p *params) list(name string) []string {
	var values []string
	for _, member := range p.members(name) {
		values = append(values, p.optional(member))
	}
	return values
}

func (p *params) requiredList(name string) []string {
	values := p.list(name)
	if len(values) == 0 {
		p.missing(name)
	}
	return values
}

// reply is the elements of a response, whose names differ with every action.
type reply []element

type element struct {
	name  string
	value any
}

// items is EC2's encoding of a list.
type items[T any] struct {
	Items []T `xml:"item"`
}

func succeeded() reply { return reply{{"return", true}} }

// MarshalXML implements xml.Marshaler.
func (r reply) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	if err := e.EncodeToken(start); err != nil {
		return err
	}
	for _, el := range r {
		if err := e.EncodeElement(el.value, xml.StartElement{Name: xml.Name{Local: el.name}}); err != nil {
			return err
		}
	}
	return e.EncodeToken(start.End())
}
