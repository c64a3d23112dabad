package aws

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/internal/platform"
)

// lister lists what could keep a resource from being deleted.
type lister func(context.Context) ([]platform.Object, error)

func blockers[Out platform.Found](describe func(context.Context, ...types.Filter) ([]Out, error), f types.Filter) lister {
	return func(ctx context.Context) ([]platform.Object, error) {
		found, err := describe(ctx, f)
		return platform.Objects(found), err
	}
}

// nameBlockers says what is in the way, which AWS does not, if it is not the cluster's own.
func nameBlockers(ctx context.Context, o platform.Object, err error, listers ...lister) error {
	if !is(err, "DependencyViolation") {
		return err
	}
	var foreign []string
	for _, list := range listers {
		// A failed look only leaves a blocker unnamed.
		objects, _ := list(ctx)
		for _, blocker := range objects {
			if blocker.Mark.InfraID == "" || blocker.Mark.InfraID != o.Mark.InfraID {
				foreign = append(foreign, blocker.String())
			}
		}
	}
	if len(foreign) == 0 {
		return err
	}
	return &platform.Fault{Outcome: platform.Taken, Err: fmt.Errorf(
		"in use by %s, which this cluster does not own and so does not delete; remove or move that first", strings.Join(foreign, ", "))}
}

// describeInterfaces is only for naming them.
func (c *cloud) describeInterfaces(ctx context.Context, filters ...types.Filter) (found []tagged, err error) {
	pages := ec2.NewDescribeNetworkInterfacesPaginator(c.ec2, &ec2.DescribeNetworkInterfacesInput{Filters: filters, IncludeManagedResources: aws.Bool(true)})
	err = eachPage(ctx, pages, func(page *ec2.DescribeNetworkInterfacesOutput) {
		for _, n := range page.NetworkInterfaces {
			one := newTagged("aws_network_interface", n.NetworkInterfaceId, n.TagSet)
			if about := aws.ToString(n.Description); about != "" {
				// One that a service manages goes only with its owner, such as a VPC endpoint, which this names.
				one.ID += fmt.Sprintf(" (%q)", about)
			}
			found = append(found, one)
		}
	})
	return found, err
}
