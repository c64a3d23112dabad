package sim_test

import (
	"errors"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"cluster-install.io/microshift-installer/test/sim"
)

func change(action types.ChangeAction, name string, kind types.RRType, value string) types.Change {
	return types.Change{Action: action, ResourceRecordSet: &types.ResourceRecordSet{
		Name: &name, Type: kind, TTL: new(int64(60)), ResourceRecords: []types.ResourceRecord{{Value: &value}},
	}}
}

func (f *fixture) zones(start string) []types.HostedZone {
	return must(f.dns.ListHostedZonesByName(f.Context(), &route53.ListHostedZonesByNameInput{DNSName: &start})).HostedZones
}

func (f *fixture) publicZone() *string { return f.zones(sim.Zone)[1].Id }

func (f *fixture) change(changes ...types.Change) (*route53.ChangeResourceRecordSetsOutput, error) {
	return f.dns.ChangeResourceRecordSets(f.Context(), &route53.ChangeResourceRecordSetsInput{
		HostedZoneId: f.publicZone(), ChangeBatch: &types.ChangeBatch{Changes: changes, Comment: new("test")},
	})
}

func TestZoneListStartsAtAName(t *testing.T) {
	f := start(t, sim.Options{})
	zones := f.zones(sim.Zone)
	equal(f, "namesakes", []any{*zones[0].Name, zones[0].Config.PrivateZone, *zones[1].Name, zones[1].Config.PrivateZone},
		[]any{"example.com.", true, "example.com.", false})
	equal(f, "neighbour of a missing zone", *f.zones("missing.com")[0].Name, "example.net.")

	first := must(f.dns.ListHostedZonesByName(t.Context(), &route53.ListHostedZonesByNameInput{DNSName: new(sim.Zone), MaxItems: new(int32(1))}))
	next := must(f.dns.ListHostedZonesByName(t.Context(), &route53.ListHostedZonesByNameInput{DNSName: first.NextDNSName, HostedZoneId: first.NextHostedZoneId}))
	equal(f, "second page", next.HostedZones[0].Id, zones[1].Id)
}

func TestRecordListStartsAtAName(t *testing.T) {
	f := start(t, sim.Options{PageSize: 2})
	must(f.change(
		change("CREATE", "*.apps.Demo.example.com", "A", "192.0.2.1"), change("CREATE", "demo.example.com", "TXT", `"mine"`),
		change("CREATE", "demo.example.com.", "A", "192.0.2.1"), change("CREATE", "demo-2.example.com", "A", "192.0.2.2"),
	))
	var got []string
	input := &route53.ListResourceRecordSetsInput{HostedZoneId: f.publicZone(), StartRecordName: new("demo.example.com")}
	for p := route53.NewListResourceRecordSetsPaginator(f.dns, input); p.HasMorePages(); {
		for _, r := range must(p.NextPage(t.Context())).ResourceRecordSets {
			got = append(got, *r.Name+" "+string(r.Type))
		}
	}
	equal(f, "records", got, []string{"demo.example.com. A", "demo.example.com. TXT", `\052.apps.demo.example.com. A`, "www.example.com. A"})
	must(f.change(change("DELETE", `\052.apps.demo.example.com.`, "A", "192.0.2.1")))
	equal(f, "resources", f.census(), map[string]int{"aws_route53_record": 3})
}

func TestBatchIsAllOrNothing(t *testing.T) {
	f := start(t, sim.Options{})
	good := change("CREATE", "new.example.com", "A", "192.0.2.1")
	for fragment, bad := range map[string]types.Change{
		"already exists":                  change("CREATE", "www.example.com", "A", "192.0.2.1"),
		"was not found":                   change("DELETE", "absent.example.com", "A", "192.0.2.1"),
		"do not match the current values": change("DELETE", "www.example.com", "A", "192.0.2.80"),
		"conflicting RRSet":               change("UPSERT", "blog.example.com", "A", "192.0.2.1"),
		"not permitted in zone":           change("CREATE", "notexample.com", "A", "192.0.2.1"),
		"quotation marks":                 change("CREATE", "new.example.com", "TXT", "bare"),
		"invalid set of changes":          good,
	} {
		f.refused("InvalidChangeBatch", fragment)(f.change(good, bad))
	}
	equal(f, "resources", f.census(), map[string]int{})

	f.sim.Update(func(o *sim.Options) { o.ListedBatchErrors = true })
	_, err := f.change(good, good)
	if batch, ok := errors.AsType[*types.InvalidChangeBatch](err); !ok || len(batch.Messages) != 1 {
		t.Fatalf("got %v, want one listed message", err)
	}
}

func TestChangeIsPendingUntilInSync(t *testing.T) {
	f := start(t, sim.Options{})
	status := func() types.ChangeStatus {
		info := must(f.change(change("UPSERT", "a.example.com", "A", "192.0.2.1"))).ChangeInfo
		return must(f.dns.GetChange(t.Context(), &route53.GetChangeInput{Id: info.Id})).ChangeInfo.Status
	}
	equal(f, "instant", status(), "INSYNC")
	f.sim.Update(func(o *sim.Options) { o.Durations.DNSSync = time.Hour })
	equal(f, "slow", status(), "PENDING")
	f.refused("NoSuchChange")(f.dns.GetChange(t.Context(), &route53.GetChangeInput{Id: new("C1")}))
}
