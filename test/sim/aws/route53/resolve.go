package route53

import (
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Resolve looks up an A record as a caching resolver on the internet would.
func (s *Service) Resolve(name string) (netip.Addr, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name = canonical(name)
	if missed, ok := s.misses[name]; ok && time.Since(missed) < s.settings().NegativeCache {
		return netip.Addr{}, false
	}
	for _, z := range s.zones {
		if !z.delegated || !within(name, z.name) {
			continue
		}
		z.sync()
		if addr, ok := lookup(z.versions[0].records, name); ok {
			return addr, true
		}
	}
	s.misses[name] = time.Now()
	return netip.Addr{}, false
}

// sync leaves first the version that the name servers have.
func (z *zone) sync() {
	for len(z.versions) > 1 && !z.versions[1].inSync.After(time.Now()) {
		z.versions = z.versions[1:]
	}
}

// lookup falls back on a wildcard only directly under the closest name that exists (RFC 4592).
func lookup(records []record, name string) (netip.Addr, bool) {
	owner := name
	for name != "" && !slices.ContainsFunc(records, func(r record) bool { return within(r.name, name) }) {
		_, name, _ = strings.Cut(name, ".")
		owner = "*." + name
	}
	i, ok := slices.BinarySearchFunc(records, record{name: owner, kind: "A"}, compareRecords)
	if !ok {
		return netip.Addr{}, false
	}
	addr, err := netip.ParseAddr(records[i].values[0])
	return addr, err == nil
}
