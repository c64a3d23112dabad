package aws

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/internal/platform"
)

// tagSpec is the part of every EC2 spec that holds the user's tags.
type tagSpec struct {
	Tags map[string]string `json:"tags,omitempty"`
}

func (b builder) tagSpec() tagSpec { return tagSpec{b.site.Config.Tags} }

// tagged is the part of every EC2 resource that its tags describe.
type tagged struct {
	platform.Object
	tags map[string]string
}

func newTagged(typ string, id *string, tags []types.Tag) tagged {
	t := tagged{tags: map[string]string{}}
	for _, tag := range tags {
		t.tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	t.Object = platform.Object{Type: typ, ID: aws.ToString(id), Mark: platform.ParseMark(t.tags)}
	return t
}

// created describes a resource by the call that made it, since not every reply repeats the tags.
func (s tagSpec) created(typ string, id *string, mark platform.Mark) tagged {
	return newTagged(typ, id, s.all(mark))
}

func (s tagSpec) all(mark platform.Mark) []types.Tag {
	tags := map[string]string{}
	maps.Copy(tags, s.Tags)
	maps.Copy(tags, mark.Labels())
	tags["kubernetes.io/cluster/"+mark.InfraID] = "owned"
	tags["Name"] = mark.InfraID + "-" + mark.Asset
	return tagList(tags)
}

// onCreate puts the mark in the call that creates the resources.
func (s tagSpec) onCreate(mark platform.Mark, resources ...types.ResourceType) []types.TagSpecification {
	var specs []types.TagSpecification
	for _, resource := range resources {
		specs = append(specs, types.TagSpecification{ResourceType: resource, Tags: s.all(mark)})
	}
	return specs
}

func tagList(tags map[string]string) []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: aws.String(key), Value: aws.String(tags[key])})
	}
	return list
}

// marked filters by the selector. No field of a mark can hold a wildcard, and platform checks what comes back.
func marked(selector platform.Selector, more ...types.Filter) []types.Filter {
	labels := selector.Labels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		more = append(more, filter("tag:"+key, labels[key]))
	}
	return more
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: aws.String(name), Values: values}
}

// retag applies the user's tags to a resource and its parts. Of the tags that the config does not
// list it removes only those that it used to: the rest are someone else's.
func (c *cloud) retag(want, was tagSpec, have tagged, parts ...string) []platform.Fix {
	ids := append([]string{have.ID}, parts...)
	var fixes []platform.Fix

	var stale []types.Tag
	for _, key := range slices.Sorted(maps.Keys(was.Tags)) {
		_, wanted := want.Tags[key]
		if _, present := have.tags[key]; present && !wanted {
			stale = append(stale, types.Tag{Key: aws.String(key)})
		}
	}
	if len(stale) > 0 {
		fixes = append(fixes, platform.Fix{What: "removing tags", Do: func(ctx context.Context) error {
			_, err := c.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: ids, Tags: stale})
			return explain(err)
		}})
	}

	missing := maps.Clone(want.Tags)
	maps.DeleteFunc(missing, func(key, value string) bool {
		current, present := have.tags[key]
		return present && current == value
	})
	if len(missing) > 0 {
		fixes = append(fixes, platform.Fix{What: "setting tags", Do: func(ctx context.Context) error {
			_, err := c.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids, Tags: tagList(missing)})
			return explain(err)
		}})
	}
	return fixes
}
