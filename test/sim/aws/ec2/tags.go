package ec2

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
)

const (
	maxTags     = 50
	maxTagKey   = 128
	maxTagValue = 256
)

type tag struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

func tagMap(tags []tag) map[string]string {
	m := make(map[string]string, len(tags))
	for _, t := range tags {
		m[t.Key] = t.Value
	}
	return m
}

func tagList(m map[string]string) []tag {
	var tags []tag
	for _, key := range slices.Sorted(maps.Keys(m)) {
		tags = append(tags, tag{key, m[key]})
	}
	return tags
}

func tooManyTags() error {
	return apierr.New("TagLimitExceeded", "The maximum number of Tags for a resource has been reached.")
}

func (p *params) tags(name string) []tag {
	var tags []tag
	for _, member := range p.members(name) {
		t := tag{p.required(member + ".Key"), p.optional(member + ".Value")}
		switch {
		case strings.HasPrefix(strings.ToLower(t.Key), "aws:"):
			p.fail(invalidValue("Tag keys starting with 'aws:' are reserved for internal use"))
		case utf8.RuneCountInString(t.Key) > maxTagKey:
			p.fail(invalidValue("Tag key exceeds the maximum length of %d characters", maxTagKey))
		case utf8.RuneCountInString(t.Value) > maxTagValue:
			p.fail(invalidValue("Tag value exceeds the maximum length of %d characters", maxTagValue))
		case slices.ContainsFunc(tags, func(other tag) bool { return other.Key == t.Key }):
			p.fail(invalidValue("Duplicate tag key '%s' specified.", t.Key))
		}
		tags = append(tags, t)
	}
	if len(tags) == 0 {
		p.fail(invalidValue("Tag specification must have at least one tag"))
	}
	if len(tags) > maxTags {
		p.fail(tooManyTags())
	}
	return tags
}

// tagSpecifications returns the tags for each of the resource types that an action creates.
func (p *params) tagSpecifications(types ...string) map[string][]tag {
	specs := map[string][]tag{}
	for _, member := range p.members("TagSpecification") {
		resourceType := p.required(member + ".ResourceType")
		if !slices.Contains(types, resourceType) {
			p.fail(invalidValue("'%s' is not a valid taggable resource type for this operation.", resourceType))
		}
		if specs[resourceType] != nil {
			p.fail(invalidValue("The same resource type may not be specified more than once in tag specifications"))
		}
		specs[resourceType] = p.tags(member + ".Tag")
	}
	return specs
}

func (p *params) tagSpecification(resourceType string) []tag {
	return p.tagSpecifications(resourceType)[resourceType]
}

func (r *region) createTags(p *params) (reply, error) {
	tags := tagMap(p.tags("Tag"))
	return r.retag(p, func(m map[string]string) { maps.Copy(m, tags) })
}

func (r *region) deleteTags(p *params) (reply, error) {
	type doomed struct {
		tag
		anyValue bool
	}
	var tags []doomed
	for _, member := range p.members("Tag") {
		tags = append(tags, doomed{tag{p.required(member + ".Key"), p.optional(member + ".Value")}, !p.has(member + ".Value")})
	}
	return r.retag(p, func(m map[string]string) {
		if len(tags) == 0 {
			clear(m) // naming no tag means all of them
		}
		for _, t := range tags {
			if t.anyValue || m[t.Key] == t.Value {
				delete(m, t.Key)
			}
		}
	})
}

// retag changes all of the request's resources or none.
func (r *region) retag(p *params, change func(map[string]string)) (reply, error) {
	ids := p.requiredList("ResourceId")
	if err := p.done(); err != nil {
		return nil, err
	}
	changed := map[*meta][]tag{}
	for _, id := range ids {
		m, err := r.taggable(id)
		if err != nil {
			return nil, err
		}
		tags := tagMap(m.Tags)
		if change(tags); len(tags) > maxTags {
			return nil, tooManyTags()
		}
		changed[m] = tagList(tags)
	}
	for m, tags := range changed {
		m.Tags = tags
	}
	return succeeded(), nil
}

func (r *region) taggable(id string) (*meta, error) {
	for _, t := range r.tables() {
		if t.owns(id) {
			return t.metaOf(id)
		}
	}
	return nil, apierr.New("InvalidID", "The ID '%s' is not valid", id)
}
