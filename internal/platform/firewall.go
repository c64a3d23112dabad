package platform

import (
	"fmt"
	"net/netip"
	"slices"

	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// The ports that the installer itself uses.
const (
	SSHPort = 22
	APIPort = 6443
)

// Rule admits one source range to one range of ports.
type Rule struct {
	Protocol string       `json:"protocol"`
	From     int          `json:"from"`
	To       int          `json:"to"`
	Source   netip.Prefix `json:"source"`
}

// Ports is such as 22 or 30000-32767.
func (r Rule) Ports() string {
	if r.To == r.From {
		return fmt.Sprint(r.From)
	}
	return fmt.Sprint(r.From, "-", r.To)
}

func (r Rule) String() string { return fmt.Sprintf("%s/%s from %s", r.Ports(), r.Protocol, r.Source) }

// Rules lists what the config lets in, without repeats.
func Rules(access installconfig.Access) []Rule {
	var rules []Rule
	admit := func(sources []netip.Prefix, ports ...installconfig.PortRange) {
		for _, p := range ports {
			for _, source := range sources {
				if rule := (Rule{p.Protocol, p.From, p.To, source}); !slices.Contains(rules, rule) {
					rules = append(rules, rule)
				}
			}
		}
	}
	tcp := func(port int) installconfig.PortRange {
		return installconfig.PortRange{From: port, To: port, Protocol: "tcp"}
	}
	admit(access.Admin, tcp(SSHPort), tcp(APIPort))
	admit(access.Apps, tcp(80), tcp(443))
	admit(access.Apps, access.ExtraPorts...)
	return rules
}
