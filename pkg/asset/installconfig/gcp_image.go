package installconfig

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var (
	gcpAPIPrefix = regexp.MustCompile(`^(?:https:)?//(?:www|compute)\.googleapis\.com/(?:compute/(?:v1|beta|alpha)/)?`)
	// Images, unlike the cluster, may be named by their project's number.
	gcpImage = regexp.MustCompile(`^(?:(?:(?:projects/)?(` + gcpProjectForm + `|\d+)/)?global/images/)?((?:family/)?` + gcpNameForm + `)$`)
	// Terraform settles this form by asking the API for both meanings.
	gcpImageOrFamily = regexp.MustCompile(`^` + gcpProjectForm + `/` + gcpNameForm + `$`)
)

// completeGCPImage writes node.image as projects/P/global/images/N or projects/P/global/images/family/F.
func (l *loader) completeGCPImage() {
	const path = "node.image"
	image := &l.config.Node.Image
	text := gcpAPIPrefix.ReplaceAllString(strings.ToLower(*image), "")
	parts := gcpImage.FindStringSubmatch(text)
	switch {
	case *image == "":
	case awsImage.MatchString(text):
		l.fail(path, "this is an AMI, which exists only on AWS", "remove it, or name a GCP image")
	case parts != nil:
		*image = fmt.Sprintf("projects/%s/global/images/%s", cmp.Or(parts[1], l.config.Platform.GCP.Project), parts[2])
	case gcpImageOrFamily.MatchString(text):
		l.fail(path, "PROJECT/NAME could be an image or a family", "write projects/PROJECT/global/images/NAME or projects/PROJECT/global/images/family/NAME")
	default:
		l.fail(path, "this is not a GCP image", "write the name of one in the cluster's project, or a path such as projects/rhel-cloud/global/images/family/rhel-9")
	}
}
