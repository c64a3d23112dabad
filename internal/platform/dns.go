package platform

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// DNSTTL is short, because a cluster of the same name may soon have another address.
const DNSTTL = 60

const (
	addressKey = MarkPrefix + "address"
	regionKey  = MarkPrefix + "region"
)

// DNSNames returns the names that point at the node.
func DNSNames(c Cluster) []string {
	return []string{c.Domain(), "api." + c.Domain(), "*.apps." + c.Domain()}
}

// ClaimName returns the name of the TXT record that marks DNSNames.
func ClaimName(c Cluster) string { return "_microshift-installer." + c.Domain() }

// Claim is a cluster's mark on its DNS names. Records take no tags, so it is a TXT record, written
// in the same atomic change as they are. An A record is the cluster's only while it holds Address.
type Claim struct {
	Mark    Mark
	Address string
	// Region is where the rest of the cluster is, since a zone belongs to none.
	Region string
}

// Values returns the TXT record's values, quoted.
func (c Claim) Values() []string {
	labels := c.Mark.Labels()
	labels[addressKey], labels[regionKey] = c.Address, c.Region
	var values []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		values = append(values, strconv.Quote(strings.TrimPrefix(key, MarkPrefix)+"="+labels[key]))
	}
	return values
}

// ParseClaim reads Values back. The InfraID is empty if they are not a claim.
func ParseClaim(values []string) Claim {
	labels := map[string]string{}
	for _, value := range values {
		key, text, _ := strings.Cut(strings.Trim(value, `"`), "=")
		labels[MarkPrefix+key] = text
	}
	return Claim{Mark: ParseMark(labels), Address: labels[addressKey], Region: labels[regionKey]}
}

// ParentDomains lists the zones that could hold a domain's records, nearest first.
func ParentDomains(domain string) []string {
	domains := []string{domain}
	for _, rest, _ := strings.Cut(domain, "."); strings.Contains(rest, "."); _, rest, _ = strings.Cut(rest, ".") {
		domains = append(domains, rest)
	}
	return domains
}
