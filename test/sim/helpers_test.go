package sim_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/test/sim"
)

const redHat = "309956199498"

// fixture is a simulator with real SDK clients, which neither retry nor read the environment.
type fixture struct {
	*testing.T
	sim *sim.Sim
	ec2 *ec2.Client
	dns *route53.Client
}

func start(t *testing.T, options sim.Options) *fixture {
	t.Helper()
	t.Parallel()
	s := must(sim.Start(options))
	t.Cleanup(s.Close)
	return (&fixture{T: t, sim: s}).as(sim.AccessKey, sim.Region)
}

func (f *fixture) config(key, region string) aws.Config {
	return aws.Config{
		Region: region, BaseEndpoint: new(f.sim.Endpoint()),
		Credentials: credentials.NewStaticCredentialsProvider(key, sim.SecretKey, ""),
		Retryer:     func() aws.Retryer { return aws.NopRetryer{} },
	}
}

func (f *fixture) as(key, region string) *fixture {
	config := f.config(key, region)
	return &fixture{f.T, f.sim, ec2.NewFromConfig(config), route53.NewFromConfig(config)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// refused returns a check that a call's results are the given error code, with the fragments in its message.
func (f *fixture) refused(code string, fragments ...string) func(any, error) {
	return func(_ any, err error) {
		f.Helper()
		apiErr, ok := errors.AsType[smithy.APIError](err)
		if !ok || apiErr.ErrorCode() != code {
			f.Fatalf("got %v, want %s", err, code)
		}
		for _, fragment := range fragments {
			if !strings.Contains(apiErr.ErrorMessage(), fragment) {
				f.Fatalf("got %v, want %q in it", err, fragment)
			}
		}
	}
}

func equal[T any](f *fixture, what string, got, want T) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) census() map[string]int {
	counts := map[string]int{}
	for _, r := range f.sim.Resources() {
		counts[r.Type]++
	}
	return counts
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func tagged(resource types.ResourceType, key, value string) []types.TagSpecification {
	return []types.TagSpecification{{ResourceType: resource, Tags: []types.Tag{{Key: &key, Value: &value}}}}
}

func tcp(port int32, cidr string) []types.IpPermission {
	return []types.IpPermission{{IpProtocol: new("tcp"), FromPort: &port, ToPort: &port, IpRanges: []types.IpRange{{CidrIp: &cidr}}}}
}

func (f *fixture) vpc(name string) *string {
	return must(f.ec2.CreateVpc(f.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16"), TagSpecifications: tagged("vpc", "Name", name)})).Vpc.VpcId
}

func (f *fixture) subnet(vpc *string, cidr, zone string) *string {
	return must(f.ec2.CreateSubnet(f.Context(), &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: &cidr, AvailabilityZone: &zone})).Subnet.SubnetId
}

func (f *fixture) group(vpc *string, name string) *string {
	return must(f.ec2.CreateSecurityGroup(f.Context(), &ec2.CreateSecurityGroupInput{VpcId: vpc, GroupName: &name, Description: &name})).GroupId
}

func (f *fixture) gateway(vpc *string) *string {
	id := must(f.ec2.CreateInternetGateway(f.Context(), &ec2.CreateInternetGatewayInput{})).InternetGateway.InternetGatewayId
	must(f.ec2.AttachInternetGateway(f.Context(), &ec2.AttachInternetGatewayInput{InternetGatewayId: id, VpcId: vpc}))
	return id
}

func (f *fixture) image(arch string) *string {
	return must(f.ec2.DescribeImages(f.Context(), &ec2.DescribeImagesInput{
		Owners: []string{redHat}, Filters: filter("name", "RHEL-9.6.0_HVM-20260811-"+arch+"-*"),
	})).Images[0].ImageId
}

func (f *fixture) launchInput(subnet *string) *ec2.RunInstancesInput {
	return &ec2.RunInstancesInput{ImageId: f.image("x86_64"), InstanceType: "t2.medium", MinCount: new(int32(1)), MaxCount: new(int32(1)), SubnetId: subnet}
}

// launch passes a copy, because the SDK writes the token that it invents into the input.
func (f *fixture) launch(input *ec2.RunInstancesInput) *string {
	return must(f.ec2.RunInstances(f.Context(), new(*input))).Instances[0].InstanceId
}

func (f *fixture) instance(id *string) types.Instance {
	return must(f.ec2.DescribeInstances(f.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{*id}})).Reservations[0].Instances[0]
}

func (f *fixture) terminate(id *string) {
	must(f.ec2.TerminateInstances(f.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{*id}}))
}
