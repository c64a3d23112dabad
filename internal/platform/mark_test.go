package platform_test

import (
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/internal/platform"
)

func fullMark() platform.Mark {
	return platform.Mark{
		Cluster: platform.Cluster{InfraID: "demo-aaaaa", Name: "demo", BaseDomain: "example.com", Owner: "team/demo"},
		Asset:   "vpc", Token: "t=1",
	}
}

func TestMarkSurvivesAsLabels(t *testing.T) {
	labels := fullMark().Labels()
	labels["Name"] = "the user's"
	if got := platform.ParseMark(labels); got != fullMark() {
		t.Errorf("read back %+v", got)
	}
	if got := (platform.Mark{Asset: "vpc"}).Labels(); len(got) != 1 || got["microshift-installer/asset"] != "vpc" {
		t.Errorf("labels %v, want only the field that is set", got)
	}
}

func TestSelectorNeedsEveryFieldItSetsAndAnInfraID(t *testing.T) {
	all := platform.Selector{Mark: fullMark()}
	withoutID := all
	withoutID.InfraID = ""
	for key := range fullMark().Labels() {
		labels := fullMark().Labels()
		labels[key] += "-2"
		other, field := platform.ParseMark(labels), strings.TrimPrefix(key, platform.MarkPrefix)
		if got, want := withoutID.Matches(other), field == "infra-id"; got != want {
			t.Errorf("without an infra ID, matching another %s is %v", field, got)
		}
		// The infra ID stands for the name, the domain and the owner.
		if got, want := all.Matches(other), field == "cluster" || field == "base-domain" || field == "owner"; got != want {
			t.Errorf("with an infra ID, matching another %s is %v", field, got)
		}
	}
	byName := platform.Selector{Mark: platform.Mark{Cluster: platform.Cluster{Name: "demo"}}}
	if !all.Matches(fullMark()) || !byName.Matches(fullMark()) {
		t.Error("did not match its own")
	}
	if byName.Matches(byName.Mark) {
		t.Error("matched what has no infra ID")
	}
}

// Clusters that exist carry these records, so their form cannot change.
func TestClaimSurvivesAsATXTRecord(t *testing.T) {
	claim := platform.Claim{Mark: fullMark(), Address: "192.0.2.1", Region: "us-east-2"}
	want := []string{
		`"address=192.0.2.1"`, `"asset=vpc"`, `"base-domain=example.com"`, `"cluster=demo"`,
		`"infra-id=demo-aaaaa"`, `"owner=team/demo"`, `"region=us-east-2"`, `"token=t=1"`,
	}
	if got := claim.Values(); !slices.Equal(got, want) {
		t.Errorf("values %v, want %v", got, want)
	}
	if got := platform.ParseClaim(want); got != claim {
		t.Errorf("read back %+v", got)
	}
	if got := platform.ParseClaim([]string{`"v=spf1 -all"`, `""`}); got != (platform.Claim{}) {
		t.Errorf("someone else's record read as %+v", got)
	}
	names := append(platform.DNSNames(claim.Mark.Cluster), platform.ClaimName(claim.Mark.Cluster))
	if want := []string{"demo.example.com", "api.demo.example.com", "*.apps.demo.example.com", "_microshift-installer.demo.example.com"}; !slices.Equal(names, want) {
		t.Errorf("names %v, want %v", names, want)
	}
}

func TestParentDomainsStopShortOfTheTopLevel(t *testing.T) {
	for domain, want := range map[string][]string{
		"a.b.example.com": {"a.b.example.com", "b.example.com", "example.com"},
		"example.com":     {"example.com"},
		"internal":        {"internal"},
	} {
		if got := platform.ParentDomains(domain); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", domain, got, want)
		}
	}
}
