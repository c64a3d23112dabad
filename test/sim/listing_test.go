package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/test/sim"
)

// vpcNames returns the sorted Name tags of the matching VPCs, and the length of each page.
func (f *fixture) vpcNames(filters []types.Filter) (names []string, pages []int) {
	for p := ec2.NewDescribeVpcsPaginator(f.ec2, &ec2.DescribeVpcsInput{Filters: filters}); p.HasMorePages(); {
		page := must(p.NextPage(f.Context())).Vpcs
		pages = append(pages, len(page))
		for _, v := range page {
			names = append(names, *v.Tags[0].Value)
		}
	}
	slices.Sort(names)
	return names, pages
}

func TestFilters(t *testing.T) {
	f := start(t, sim.Options{})
	for _, name := range []string{"demo", "demo-2", "Demo", "demo*"} {
		f.vpc(name)
	}
	for value, want := range map[string][]string{
		"demo": {"demo"}, "demo*": {"demo", "demo*", "demo-2"}, `demo\*`: {"demo*"}, "?emo": {"Demo", "demo"}, "d.mo": nil,
	} {
		got, _ := f.vpcNames(filter("tag:Name", value))
		equal(f, value, got, want)
	}
	got, _ := f.vpcNames(slices.Concat(filter("tag:Name", "demo", "Demo"), filter("tag:Name", "d*")))
	equal(f, "values are alternatives, filters are not", got, []string{"demo"})
	f.refused("InvalidParameterValue", "'vpcId' is invalid")(f.ec2.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: filter("vpcId", "x")}))
}

func TestPages(t *testing.T) {
	f := start(t, sim.Options{EmptyPages: true, PageSize: 2})
	id := f.vpc("a")
	f.vpc("b")
	f.vpc("c")
	names, pages := f.vpcNames(filter("tag-key", "Name"))
	equal(f, "names", names, []string{"a", "b", "c"})
	equal(f, "pages", pages, []int{0, 2, 1})
	f.refused("InvalidParameterCombination")(f.ec2.DescribeVpcs(t.Context(), &ec2.DescribeVpcsInput{VpcIds: []string{*id}, MaxResults: new(int32(5))}))
	f.refused("InvalidPaginationToken")(f.ec2.DescribeVpcs(t.Context(), &ec2.DescribeVpcsInput{NextToken: new("made up")}))
}

func TestReadLag(t *testing.T) {
	f, ctx := start(t, sim.Options{}), t.Context()
	old := f.vpc("old")
	f.sim.Update(func(o *sim.Options) { o.ReadLag = time.Hour })
	fresh := f.vpc("fresh")
	f.refused("InvalidVpcID.NotFound")(f.ec2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: []string{*fresh}}))
	f.refused("InvalidVpcID.NotFound")(f.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: fresh}))
	must(f.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: old}))
	names, _ := f.vpcNames(filter("tag-key", "Name"))
	equal(f, "while lagging", names, []string{"old"})
	equal(f, "the truth", f.sim.Resources()[0].ID, *fresh)

	f.sim.Update(func(o *sim.Options) { o.ReadLag = 0 })
	names, _ = f.vpcNames(filter("tag-key", "Name"))
	equal(f, "caught up", names, []string{"fresh"})
}

func TestTags(t *testing.T) {
	f, ctx := start(t, sim.Options{}), t.Context()
	for _, bad := range [][]types.TagSpecification{
		tagged("vpc", "aws:x", "v"), tagged("vpc", strings.Repeat("k", 129), "v"), tagged("vpc", "k", strings.Repeat("v", 257)), tagged("subnet", "k", "v"),
	} {
		f.refused("InvalidParameterValue")(f.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16"), TagSpecifications: bad}))
	}
	equal(f, "resources", f.census(), map[string]int{})

	ids := []string{*f.vpc("a")}
	var fifty []types.Tag
	for i := range 50 {
		fifty = append(fifty, types.Tag{Key: new(fmt.Sprint(i)), Value: new("v")})
	}
	f.refused("TagLimitExceeded")(f.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids, Tags: fifty}))
	must(f.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids, Tags: fifty[:2]}))
	must(f.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: ids, Tags: []types.Tag{{Key: new("0")}, {Key: new("1"), Value: new("other")}}}))
	equal(f, "tags", f.sim.Resources()[0].Tags, map[string]string{"Name": "a", "1": "v"})
}

func TestImages(t *testing.T) {
	f := start(t, sim.Options{})
	find := func(pattern string, input ec2.DescribeImagesInput) []types.Image {
		input.Filters = slices.Concat(filter("name", pattern), filter("architecture", "arm64"), filter("state", "available"))
		return must(f.ec2.DescribeImages(t.Context(), &input)).Images
	}
	equal(f, "deprecated, not asked for", len(find("RHEL-9.2*", ec2.DescribeImagesInput{})), 0)
	old := find("RHEL-9.2*GP3", ec2.DescribeImagesInput{IncludeDeprecated: new(true)})[0]
	equal(f, "deprecated, by ID", len(find("*", ec2.DescribeImagesInput{ImageIds: []string{*old.ImageId}})), 1)
	equal(f, "root", []any{*old.RootDeviceName, *old.BlockDeviceMappings[0].Ebs.VolumeSize, *old.OwnerId}, []any{"/dev/sda1", int32(10), redHat})
	const pattern = "RHEL-9.6.0_HVM-*Hourly2*"
	equal(f, "any owner", len(find(pattern, ec2.DescribeImagesInput{})), 3)
	equal(f, "Red Hat's", len(find(pattern, ec2.DescribeImagesInput{Owners: []string{redHat}})), 2)
}

func TestTypesAndZones(t *testing.T) {
	f, ctx := start(t, sim.Options{}), t.Context()
	offered := func(region string) (zones []string) {
		for _, o := range must(f.as(sim.AccessKey, region).ec2.DescribeInstanceTypeOfferings(ctx, &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: "availability-zone", Filters: filter("instance-type", "t2.medium"),
		})).InstanceTypeOfferings {
			zones = append(zones, *o.Location)
		}
		return slices.Sorted(slices.Values(zones))
	}
	equal(f, "us-west-2", offered("us-west-2"), []string{"us-west-2b", "us-west-2c"})
	equal(f, "eu-north-1", offered("eu-north-1"), nil)

	t2 := &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{"t2.medium"}}
	info := must(f.ec2.DescribeInstanceTypes(ctx, t2)).InstanceTypes[0]
	equal(f, "size", []int{int(*info.VCpuInfo.DefaultVCpus), int(*info.MemoryInfo.SizeInMiB)}, []int{2, 4096})
	equal(f, "architectures", info.ProcessorInfo.SupportedArchitectures, []types.ArchitectureType{"i386", "x86_64"})
	f.refused("InvalidInstanceType")(f.as(sim.AccessKey, "eu-north-1").ec2.DescribeInstanceTypes(ctx, t2))

	zones := must(f.as(sim.AccessKey, "us-west-2").ec2.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{
		Filters: slices.Concat(filter("zone-type", "availability-zone"), filter("state", "available")),
	})).AvailabilityZones
	equal(f, "zones", []any{len(zones), *zones[0].ZoneName}, []any{3, "us-west-2a"})
}
