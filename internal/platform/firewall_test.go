package platform_test

import (
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

func TestRulesKeepAdminAndAppsApartWithoutRepeats(t *testing.T) {
	office, anywhere := netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("0.0.0.0/0")
	var got []string
	for _, rule := range platform.Rules(installconfig.Access{
		Admin: []netip.Prefix{office, office}, Apps: []netip.Prefix{anywhere},
		ExtraPorts: []installconfig.PortRange{{From: 443, To: 443, Protocol: "tcp"}, {From: 5000, To: 5010, Protocol: "udp"}},
	}) {
		got = append(got, rule.String())
	}
	want := []string{
		"22/tcp from 192.0.2.0/24", "6443/tcp from 192.0.2.0/24",
		"80/tcp from 0.0.0.0/0", "443/tcp from 0.0.0.0/0", "5000-5010/udp from 0.0.0.0/0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("rules (-want +got):\n%s", diff)
	}
}
