package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"cluster-install.io/microshift-installer/internal/platform"
)

// describeVolumes finds the instance's disks. They have no asset, since they are made with it and deleted by
// its end, unless someone has detached one or changed that setting.
func (c *cloud) describeVolumes(ctx context.Context, filters ...types.Filter) (found []platform.Object, err error) {
	pages := ec2.NewDescribeVolumesPaginator(c.ec2, &ec2.DescribeVolumesInput{Filters: filters})
	err = eachPage(ctx, pages, func(page *ec2.DescribeVolumesOutput) {
		for _, v := range page.Volumes {
			if v.State != types.VolumeStateDeleted && v.State != types.VolumeStateDeleting {
				found = append(found, newTagged(typeVolume, v.VolumeId, v.Tags).Object)
			}
		}
	})
	return found, err
}

func (c *cloud) deleteVolume(ctx context.Context, o platform.Object) error {
	_, err := c.ec2.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: &o.ID})
	return explain(err)
}
