package dns

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

const changeKind = "dns#change"

type change struct {
	Kind      string    `json:"kind"`
	ID        string    `json:"id"`
	Status    string    `json:"status"`
	StartTime time.Time `json:"startTime"`
	Additions []record  `json:"additions,omitempty"`
	Deletions []record  `json:"deletions,omitempty"`

	done, served time.Time
	// result is the whole zone after the change.
	result []record
}

func (s *Service) createChange(r *rest.Request, z *zone) (any, error) {
	var c change
	if err := rest.Decode(r.Body, &c); err != nil {
		return nil, err
	}
	if len(c.Additions)+len(c.Deletions) == 0 {
		return nil, rest.Errorf("required", "The 'entity.change' parameter is required but was missing.")
	}
	c.result = slices.Clone(z.records())
	for i := range c.Deletions {
		if err := c.remove(z, i, s.settings().Variants); err != nil {
			return nil, err
		}
	}
	for i := range c.Additions {
		if err := c.add(z, i); err != nil {
			return nil, err
		}
	}
	now, settings := time.Now(), s.settings()
	c.Kind, c.ID, c.StartTime, c.result = changeKind, strconv.Itoa(len(z.changes)), now.UTC(), sorted(c.result)
	c.done, c.served = now.Add(settings.Pending), now.Add(max(settings.Pending, settings.Serve))
	z.changes = append(z.changes, c)
	return s.show(c, "pending"), nil
}

func (c *change) remove(z *zone, i int, variants Variants) error {
	r, field := &c.Deletions[i], fmt.Sprintf("entity.change.deletions[%d]", i)
	if err := z.normalize(r, field); err != nil {
		return err
	}
	at := slices.IndexFunc(c.result, func(old record) bool { return old.key() == r.key() })
	if at < 0 && !variants.AbsentIsMismatch {
		return notFound(field, r.String())
	}
	if at < 0 || c.result[at].TTL != r.TTL || !slices.Equal(slices.Sorted(slices.Values(c.result[at].Data)), slices.Sorted(slices.Values(r.Data))) {
		reason := "conditionNotMet"
		if variants.PreconditionFailed {
			reason = "preconditionFailed"
		}
		return rest.Errorf(reason, "Precondition not met for '%s'", field)
	}
	c.result = slices.Delete(c.result, at, at+1)
	return nil
}

func (c *change) add(z *zone, i int) error {
	r, field := &c.Additions[i], fmt.Sprintf("entity.change.additions[%d]", i)
	if err := z.normalize(r, field); err != nil {
		return err
	}
	for _, old := range c.result {
		switch {
		case old.key() == r.key():
			return rest.Errorf("alreadyExists", "The resource '%s' named '%s' already exists", field, r)
		case old.Name == r.Name && (old.Type == "CNAME" || r.Type == "CNAME"):
			return rest.Errorf("cnameResourceRecordSetConflict",
				"The resource record set '%s' is invalid because the DNS name '%s' may have either one CNAME resource record set or resource record sets of other types, but not both.", field, r.Name)
		}
	}
	c.result = append(c.result, *r)
	return nil
}

func (s *Service) getChange(r *rest.Request, z *zone) (any, error) {
	for _, c := range z.changes {
		if c.ID != r.Params["changeId"] {
			continue
		}
		if c.done.After(time.Now()) {
			return s.show(c, "pending"), nil
		}
		return s.show(c, "done"), nil
	}
	return nil, notFound("parameters.changeId", r.Params["changeId"])
}

func (s *Service) show(c change, status string) change {
	c.Status, c.Additions, c.Deletions = status, s.shown(c.Additions), s.shown(c.Deletions)
	return c
}
