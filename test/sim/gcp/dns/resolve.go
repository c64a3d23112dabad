package dns

import (
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Resolve looks up an A record as a caching resolver would.
func (s *Service) Resolve(name string) (netip.Addr, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, settings := canonical(strings.TrimSuffix(name, "."))+".", s.settings()
	if missed, ok := s.misses[name]; ok && time.Since(missed) < settings.NegativeCache {
		return netip.Addr{}, false
	}
	for _, z := range s.zones {
		if z.answers && (z.Visibility == "public" || settings.VPN) && within(name, z.Domain) {
			if addr, ok := lookup(z.served(), name); ok {
				return addr, true
			}
		}
	}
	s.misses[name] = time.Now()
	return netip.Addr{}, false
}

// served is what the name servers have. They take changes in order.
func (z *zone) served() []record {
	if i := slices.IndexFunc(z.changes, func(c change) bool { return c.served.After(time.Now()) }); i > 0 {
		return z.changes[i-1].result
	}
	return z.records()
}

// lookup falls back on a wildcard only directly under the closest name that exists (RFC 4592).
func lookup(records []record, name string) (netip.Addr, bool) {
	owner := name
	for name != "" && !slices.ContainsFunc(records, func(r record) bool { return within(r.Name, name) }) {
		_, name, _ = strings.Cut(name, ".")
		owner = "*." + name
	}
	for _, r := range records {
		if r.Name == owner && r.Type == "A" {
			return netip.MustParseAddr(r.Data[0]), true
		}
	}
	return netip.Addr{}, false
}
