package gcp_test

import (
	"testing"

	"google.golang.org/api/dns/v1"

	"cluster-install.io/microshift-installer/test/sim"
)

type records = []*dns.ResourceRecordSet

func record(name, kind string, ttl int64, value string) records {
	return records{{Name: name + "." + sim.Zone + ".", Type: kind, Ttl: ttl, Rrdatas: []string{value}}}
}

func (f *fixture) change(deletions, additions records) (*dns.Change, error) {
	return f.dns.Changes.Create(project, sim.GCPZoneName, &dns.Change{Deletions: deletions, Additions: additions}).Do()
}

func TestZones(t *testing.T) {
	f := start(t, sim.Options{EmptyPages: true, PageSize: 1})
	for domain, want := range map[string][]string{
		sim.Zone:          {sim.GCPZoneNamesakeName, "private", sim.GCPZoneName, "public"},
		sim.OtherZone:     {sim.GCPOtherZoneName, "public"},
		sim.AmbiguousZone: {sim.GCPAmbiguousZoneNamesakeName, "public", sim.GCPAmbiguousZoneName, "public"},
		sim.PrivateZone:   {sim.GCPPrivateZoneName, "private"},
	} {
		var got []string
		err := f.dns.ManagedZones.List(project).DnsName(domain+".").Pages(f.Context(), func(page *dns.ManagedZonesListResponse) error {
			for _, z := range page.ManagedZones {
				got = append(got, z.Name, z.Visibility)
			}
			return nil
		})
		equal(f, domain, must(got, err), want)
	}
	equal(f, "domain", must(f.dns.ManagedZones.Get(project, sim.GCPZoneName).Do()).DnsName, sim.Zone+".")
	f.refused(404, "notFound")(f.dns.ManagedZones.Get(project, sim.Zone).Do())
	f.refused(400, "invalid")(f.dns.ManagedZones.List(project).DnsName(sim.Zone).Do())
}

func TestChangesAreExactAndAtomic(t *testing.T) {
	f := start(t, sim.Options{})
	api, owner := record("api", "A", 60, "127.0.0.9"), record("owner", "TXT", 60, `two "strings here"`)
	must(f.change(nil, api))
	f.refused(409, "alreadyExists")(f.change(nil, append(owner, api...)))
	f.refused(412, "conditionNotMet")(f.change(record("api", "A", 61, "127.0.0.9"), owner))
	f.refused(412, "conditionNotMet")(f.change(record("api", "A", 60, "127.0.0.8"), owner))
	f.refused(404, "notFound")(f.change(owner, nil))
	f.refused(400, "cnameResourceRecordSetConflict")(f.change(nil, record("blog", "A", 60, "127.0.0.9")))
	f.refused(400, "invalid")(f.change(nil, records{{Name: "api." + sim.Zone, Type: "A", Rrdatas: []string{"127.0.0.9"}}}))
	f.refused(400, "required")(f.dns.ResourceRecordSets.List(project, sim.GCPZoneName).Type("A").Do())
	equal(f, "records", len(f.sim.Resources()), 1)

	must(f.change(api, owner))
	listed := must(f.dns.ResourceRecordSets.List(project, sim.GCPZoneName).Name(owner[0].Name).Do()).Rrsets
	equal(f, "text", listed[0].Rrdatas, []string{`"two" "strings here"`})

	f.sim.Update(func(o *sim.Options) {
		o.GCP.DNSVariants = sim.GCPDNSVariants{EscapedWildcard: true, PreconditionFailed: true, AbsentIsMismatch: true}
	})
	f.refused(412, "preconditionFailed")(f.change(api, nil))
	equal(f, "wildcard", must(f.change(listed, record("*", "A", 60, "127.0.0.9"))).Additions[0].Name, `\052.example.com.`)
}

func TestDoneIsNotYetServed(t *testing.T) {
	f := start(t, sim.Options{}).withNetwork()
	f.do("POST "+global+"/firewalls", sshRule)
	f.finish(f.launch())
	ip := f.sim.GCPInstances()[0].PublicIP
	status := func(c *dns.Change, err error) string {
		return must(f.dns.Changes.Get(project, sim.GCPZoneName, must(c, err).Id).Do()).Status
	}
	equal(f, "reached too early", f.reaches("early.apps."+sim.Zone), false)
	must(f.change(nil, record("*.apps", "A", 60, ip)))
	f.sim.Update(func(o *sim.Options) { o.Durations.GCP = sim.GCPDurations{DNSServe: never, NegativeCache: never} })
	equal(f, "reached by the wildcard", f.reaches("web.apps."+sim.Zone), true)
	equal(f, "reached by a cached miss", f.reaches("early.apps."+sim.Zone), false)

	equal(f, "status", status(f.change(nil, record("api", "A", 60, ip))), "done")
	f.says(f.dial("api."+sim.Zone), "host unreachable")
	f.sim.Update(func(o *sim.Options) { o.Durations.GCP.DNSChange = never })
	equal(f, "status of a slow change", status(f.change(nil, record("slow", "A", 60, ip))), "pending")
}
