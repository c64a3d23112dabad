package compute

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

const (
	ingress    = "INGRESS"
	everywhere = "0.0.0.0/0"
)

type firewall struct {
	header
	Network           string    `json:"network"`
	Direction         string    `json:"direction"`
	Priority          *int      `json:"priority"`
	Disabled          bool      `json:"disabled"`
	SourceRanges      []string  `json:"sourceRanges,omitempty"`
	SourceTags        []string  `json:"sourceTags,omitempty"`
	DestinationRanges []string  `json:"destinationRanges,omitempty"`
	TargetTags        []string  `json:"targetTags,omitempty"`
	Allowed           []traffic `json:"allowed,omitempty"`
	Denied            []traffic `json:"denied,omitempty"`
	Log               struct {
		Enable bool `json:"enable"`
	} `json:"logConfig"`
}

type traffic struct {
	Protocol string   `json:"IPProtocol"`
	Ports    []string `json:"ports,omitempty"`
}

func (f *firewall) uses() []string { return []string{f.Network} }

func (f *firewall) networkLink() string { return f.Network }

func (*firewall) consumes() map[string]int { return map[string]int{"FIREWALLS": 1} }

func (c *request) insertFirewall() (work, error) {
	f := &firewall{}
	if err := c.decodeNew(f); err != nil {
		return work{}, err
	}
	if err := c.settleFirewall(f); err != nil {
		return work{}, err
	}
	return c.insert(f, "firewall", c.settings().Durations.Firewall)
}

func (c *request) patchFirewall() (work, error) {
	f, err := changeable[*firewall](c)
	if err != nil {
		return work{}, err
	}
	next := &firewall{}
	if err := c.patched(f, next); err != nil {
		return work{}, err
	}
	if err := c.settleFirewall(next); err != nil {
		return work{}, err
	}
	if next.Direction != f.Direction {
		return work{}, invalid("resource.direction", next.Direction, "Firewall direction cannot be changed once created.")
	}
	return c.update(f, c.settings().Durations.Update, func() *rest.Error {
		*f = *next
		return nil
	}), nil
}

// settleFirewall checks a rule and fills in its defaults.
func (c *request) settleFirewall(f *firewall) error {
	f.Network, f.Direction, f.Priority = cmp.Or(f.Network, "global/networks/default"), cmp.Or(f.Direction, ingress), cmp.Or(f.Priority, new(1000))
	if *f.Priority < 0 || *f.Priority > 65535 {
		return invalid("resource.priority", *f.Priority, "Must be between 0 and 65535.")
	}
	if (len(f.Allowed) == 0) == (len(f.Denied) == 0) {
		return invalid("resource.allowed", "", "Exactly one of allowed and denied must be specified.")
	}
	for _, t := range slices.Concat(f.Allowed, f.Denied) {
		if err := t.check(); err != nil {
			return err
		}
	}
	if f.Direction == ingress && len(f.SourceRanges)+len(f.SourceTags) == 0 {
		if c.settings().Variants.EmptySourceRefused {
			return invalid("resource.sourceRanges", "", "An ingress rule must have a source.")
		}
		f.SourceRanges = []string{everywhere}
	}
	ranges := slices.Concat(f.SourceRanges, f.DestinationRanges)
	for _, text := range ranges {
		if !parseRange(text).IsValid() {
			return invalid("resource.sourceRanges", text, "Must be a valid IP address or CIDR range.")
		}
		if parseRange(text).Addr().Is4() != parseRange(ranges[0]).Addr().Is4() {
			return invalid("resource.sourceRanges", text, "Mixture of IPv4 and IPv6 in the same rule is not allowed.")
		}
	}
	if err := checkNames("resource.targetTags", slices.Concat(f.TargetTags, f.SourceTags)); err != nil {
		return err
	}
	_, err := refer[*network](c.project, "resource.network", &f.Network, "networks")
	return err
}

func (t traffic) check() error {
	_, notNumber := strconv.ParseUint(t.Protocol, 10, 8)
	if notNumber != nil && !slices.Contains([]string{"tcp", "udp", "icmp", "esp", "ah", "ipip", "sctp", "all"}, t.Protocol) {
		return invalid("resource.allowed.IPProtocol", t.Protocol, "Must be one of [tcp, udp, icmp, esp, ah, ipip, sctp, all] or an IP protocol number between 0 and 255.")
	}
	for _, ports := range t.Ports {
		if !slices.Contains([]string{"tcp", "udp", "sctp", "6", "17", "132"}, t.Protocol) {
			return invalid("resource.allowed.ports", ports, "Ports may only be specified on rules whose protocol is one of [TCP, UDP, SCTP].")
		}
		if _, _, ok := parsePorts(ports); !ok {
			return invalid("resource.allowed.ports", ports, "Must be a port or a range of ports.")
		}
	}
	return nil
}

func parsePorts(text string) (low, high uint64, ok bool) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	low, errLow := strconv.ParseUint(first, 10, 16)
	high, errHigh := strconv.ParseUint(last, 10, 16)
	return low, high, errLow == nil && errHigh == nil && low <= high
}

// parseRange also takes a single address. The result is invalid if the text is.
func parseRange(text string) netip.Prefix {
	if a, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(a, a.BitLen())
	}
	prefix, _ := netip.ParsePrefix(text)
	return prefix
}
