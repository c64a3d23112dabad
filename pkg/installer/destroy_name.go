package installer

import (
	"context"
	"errors"
	"fmt"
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
	wanted := platform.Selector{DNS: !q.NoDNS && q.BaseDomain != ""}
	wanted.Cluster = platform.Cluster{Name: q.Name, BaseDomain: q.BaseDomain, InfraID: q.InfraID}
	objects, err := platform.Search(ctx, d.cloud.Kinds(), wanted)
	if err != nil || len(objects) == 0 {
		return fail.As(fail.Infrastructure, err)
	}
	cluster, err := onlyCluster(objects)
	if err != nil {
		return err
	}

	// The mark tells the domain, so the records can be found even if the query did not.
	exact := platform.Scope{Cluster: cluster, DNS: !q.NoDNS}.Selector()
	d.result.InfraID, d.result.Sought = cluster.InfraID, cluster.InfraID
	if !d.DryRun {
		if exact.DNS != wanted.DNS {
			if objects, err = platform.Search(ctx, d.cloud.Kinds(), exact); err != nil {
				return fail.As(fail.Infrastructure, err)
			}
		}
		if err := d.confirm(objects); err != nil {
			return err
		}
	}
	return d.remove(ctx, d.cloud.Kinds(), exact, nil)
}

func (d *destruction) confirm(objects []platform.Object) error {
	if d.Confirm != nil {
		preview := d.result
		preview.Deleted = resourcesOf(objects)
		if err := d.Confirm(preview); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(objects, func(o platform.Object) bool { return o.Mark.Asset == platform.MachineName }) {
		d.warnStillRegistered("its keys were in the cluster's directory")
	}
	return nil
}

func onlyCluster(objects []platform.Object) (platform.Cluster, error) {
	var names []string
	for _, o := range objects {
		names = append(names, fmt.Sprintf("%s (%s)", o.Mark.InfraID, o.Mark.Domain()))
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 1 {
		return platform.Cluster{}, fail.As(fail.Usage,
			fmt.Errorf("several clusters have that name: %s; choose one with --infra-id", strings.Join(names, ", ")))
	}
	return objects[0].Mark.Cluster, nil
}

// Rival returns the search for the cluster whose name made Create fail, if that is why it did.
func Rival(cfg *installconfig.Config, failure error) (Query, bool) {
	taken, ok := errors.AsType[*platform.NameTakenError](failure)
	if !ok {
		return Query{}, false
	}
	other := taken.Other
	region := providers()[cfg.CloudProvider].region(cfg)
	return Query{Provider: cfg.CloudProvider, Region: region, Name: other.Name, BaseDomain: other.BaseDomain, InfraID: other.InfraID}, true
}
