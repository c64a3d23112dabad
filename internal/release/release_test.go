package release_test

import (
	"cmp"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"time"

	"cluster-install.io/microshift-installer/internal/release"
)

func TestTableIsCompleteAndInOrder(t *testing.T) {
	table := release.All()
	if len(table) == 0 || table[0].Minor != "4.14" {
		t.Fatalf("the table does not start at 4.14: %v", table)
	}
	for i, r := range table {
		if len(r.RHEL) == 0 || r.Kubernetes == "" || r.SupportEnds.IsZero() || !slices.Contains([]string{"greenboot", "builtin"}, r.Healthcheck) {
			t.Errorf("incomplete row: %+v", r)
		}
		if i > 0 && release.Compare(table[i-1].Minor, r.Minor) >= 0 {
			t.Errorf("%s follows %s", r.Minor, table[i-1].Minor)
		}
	}
}

func TestLookup(t *testing.T) {
	table := release.All()
	newest := table[len(table)-1]
	for version, want := range map[string][]string{
		"4.14":   {"4.14", "", "", "9.2", "greenboot"},
		"4.18.0": {"4.18", "4.18.0", "", "9.4", "greenboot"},
		"4.20.3": {"4.20", "4.20.3", "", "9.6", "builtin"},
		"4.100":  {"4.100", "", newest.Minor, newest.RHEL[0], "builtin"},
		"9.0.1":  {"9.0", "9.0.1", newest.Minor, newest.RHEL[0], "builtin"},
	} {
		r, err := release.Lookup(version)
		if err != nil {
			t.Fatal(err)
		}
		if got := []string{r.Minor, r.Patch, r.Like, r.RHEL[0], r.Healthcheck}; !slices.Equal(got, want) {
			t.Errorf("Lookup(%q) = %q, want %q", version, got, want)
		}
	}
}

func TestLookupRefuses(t *testing.T) {
	for version, want := range map[string]string{
		"4.13": "older", "4.2": "older", "3.99": "older",
		"": "not a version", "4": "not a version", "4.020": "not a version", "4.20.": "not a version", "4.20.3-rc.1": "not a version", "4.20\n": "not a version",
	} {
		if _, err := release.Lookup(version); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Lookup(%q) gave %v, want %q", version, err, want)
		}
	}
}

func TestSupportLastsThroughItsFinalDay(t *testing.T) {
	day := time.Date(2027, 4, 21, 0, 0, 0, 0, time.UTC)
	r := release.Release{SupportEnds: day}
	if !r.Supported(day.Add(23*time.Hour)) || r.Supported(day.Add(24*time.Hour)) {
		t.Error("support does not end at the following midnight")
	}
	if !(release.Release{Like: "4.22"}).Supported(day) {
		t.Error("an unknown newer release counts as unsupported")
	}
}

func TestCompareOrdersByNumber(t *testing.T) {
	property := func(major, minorA, minorB uint8, sameMajor bool) bool {
		other := int(major)
		if !sameMajor {
			other++
		}
		got := release.Compare(fmt.Sprintf("%d.%d", major, minorA), fmt.Sprintf("%d.%d", other, minorB))
		return got == cmp.Or(cmp.Compare(int(major), other), cmp.Compare(minorA, minorB))
	}
	if err := quick.Check(property, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
