package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// Query is a search for a cluster whose state is not at hand.
type Query struct {
	Provider, Region, Name string
	// BaseDomain and InfraID narrow the search, if they are set.
	BaseDomain, InfraID string
	// NoDNS leaves the zones unread, for a cluster that had no records.
	NoDNS bool
}

// QueryOf reads a query from a config whose other fields may be invalid.
func QueryOf(raw []byte, opts installconfig.Options) (Query, error) {
	fields := []string{"metadata.name", "baseDomain", "cloudProvider", "manageDNS"}
	for _, p := range providers() {
		if p.open != nil {
			fields = append(fields, p.regionField)
		}
	}
	opts.Providers = Rules()
	cfg, err := installconfig.Peek(raw, opts, fields...)
	if err != nil {
		return Query{}, fail.As(fail.Config, err)
	}
	p, err := providerNamed(cfg.CloudProvider)
	if err != nil {
		return Query{}, err
	}
	return Query{Provider: cfg.CloudProvider, Region: p.region(cfg), Name: cfg.Metadata.Name, BaseDomain: cfg.BaseDomain, NoDNS: !cfg.ManageDNS}, nil
}

// agrees refuses a cluster that differs in a field which both it and the query have.
func (q Query) agrees(c platform.Cluster) error {
	return cmp.Or(agree("name", q.Name, c.Name), agree("infra ID", q.InfraID, c.InfraID), agree("base domain", q.BaseDomain, c.BaseDomain))
}

func agree(what, meant, recorded string) error {
	if meant == "" || recorded == "" || strings.EqualFold(strings.TrimSuffix(meant, "."), recorded) {
		return nil
	}
	return fail.As(fail.Usage, fmt.Errorf("the %s of that cluster is %s, not %s; nothing was destroyed", what, recorded, meant))
}

// searchTerm keeps wildcards out of the cloud's filters.
var searchTerm = regexp.MustCompile(`^[a-z0-9.-]*$`)

func (d *destruction) query() (Query, error) {
	if d.Query == nil {
		return Query{}, ErrNoState
	}
	q, err := d.Query()
	if err != nil {
		return q, err
	}
	for _, term := range []*string{&q.Provider, &q.Region, &q.Name, &q.BaseDomain, &q.InfraID} {
		if *term = strings.TrimSuffix(strings.ToLower(*term), "."); !searchTerm.MatchString(*term) {
			return q, fail.As(fail.Usage, fmt.Errorf("%q cannot be a cluster's name, domain, region or infra ID; give it in full, with no wildcard", *term))
		}
	}
	if q.Name == "" || q.Region == "" || providers()[q.Provider].open == nil {
		return q, fail.As(fail.Usage, errors.New("a search needs --name, --region and --provider aws"))
	}
	return q, nil
}

func (d *destruction) byName(ctx context.Context) error {
	q, err := d.query()
	if err != nil {
		return err
	}
	if err := d.connect(ctx, q.Provider, q.Region); err != nil {
		return err
	}
	d.result.Sought = "a cluster named " + strings.TrimSuffix(q.Name+"."+q.BaseDomain, ".")
	if q.InfraID != "" {
		d.result.Sought += " with infra ID " + q.InfraID
	}
	wanted := platform.Selector{DNS: !q.NoDNS && q.BaseDomain != ""}
	wanted.Cluster = platform.Cluster{Name: q.Name, BaseDomain: q.BaseDomain, InfraID: q.InfraID}
	objects, err := platform.Search(ctx, d.cloud.Kinds(), wanted)
	if err != nil || len(objects) == 0 {
		return fail.As(fail.Infrastructure, err)
	}
	cluster, err := onlyCluster(objects, q)
	if err != nil {
		return err
	}

	scope := platform.Scope{Cluster: cluster, DNS: !q.NoDNS}
	if scope.DNS != wanted.DNS {
		// The mark tells the domain, so the records can be found even though the query did not.
		objects = nil
	}
	return d.removeConfirmed(ctx, scope, slices.DeleteFunc(objects, func(o platform.Object) bool { return o.Mark.InfraID != cluster.InfraID }))
}

// removeConfirmed shows the user a cluster's objects, which it searches for if given none, and removes it if they agree.
func (d *destruction) removeConfirmed(ctx context.Context, scope platform.Scope, objects []platform.Object) (err error) {
	d.result.InfraID, d.result.Sought = scope.InfraID, scope.InfraID
	if len(objects) == 0 {
		if objects, err = platform.Search(ctx, d.cloud.Kinds(), scope.Selector()); err != nil {
			return fail.As(fail.Infrastructure, err)
		}
	}
	preview := d.result
	if preview.Deleted = resourcesOf(objects); d.DryRun || len(objects) == 0 {
		d.result = preview
		return nil
	}
	if d.Confirm != nil {
		if err := d.Confirm(preview); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(objects, func(o platform.Object) bool { return o.Mark.Asset == platform.MachineName }) {
		d.warnStillRegistered("that takes the cluster's state")
	}
	return d.remove(ctx, d.cloud.Kinds(), scope.Selector(), nil)
}

func onlyCluster(objects []platform.Object, q Query) (platform.Cluster, error) {
	clusters := map[string]platform.Cluster{}
	var elsewhere platform.Object
	for _, o := range objects {
		if o.Region != "" && o.Region != q.Region {
			elsewhere = o
		} else if clusters[o.Mark.InfraID].BaseDomain == "" {
			clusters[o.Mark.InfraID] = o.Mark.Cluster
		}
	}
	var only platform.Cluster
	var names []string
	for _, id := range slices.Sorted(maps.Keys(clusters)) {
		only = clusters[id]
		names = append(names, fmt.Sprintf("%s (%s)", id, only.Domain()))
	}
	var problem error
	switch {
	case len(names) == 0:
		// Deleting its records alone would leave its VM running, and free its name.
		problem = fmt.Errorf("cluster %s is in %s, not %s; search there", elsewhere.Mark.InfraID, elsewhere.Region, q.Region)
	case len(names) > 1:
		problem = fmt.Errorf("several clusters have that name: %s; choose one with --infra-id", strings.Join(names, ", "))
	default:
		problem = q.agrees(only)
	}
	return only, fail.As(fail.Usage, problem)
}

// Rival returns the search for the cluster whose name made Create fail, if that is why it did.
func Rival(cfg *installconfig.Config, failure error) (Query, bool) {
	taken, ok := errors.AsType[*platform.NameTakenError](failure)
	if !ok {
		return Query{}, false
	}
	other := taken.Other
	region := cmp.Or(taken.Region, providers()[cfg.CloudProvider].region(cfg))
	return Query{Provider: cfg.CloudProvider, Region: region, Name: other.Name, BaseDomain: other.BaseDomain, InfraID: other.InfraID}, true
}
