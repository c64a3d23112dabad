package installconfig

import (
	"regexp"
	"strings"
)

var (
	// Old projects are scoped by a domain, as in example.com:shop.
	gcpProject = regexp.MustCompile(`^([a-z0-9.-]+:)?[a-z][a-z0-9-]{0,28}[a-z0-9]$`)
	gcpRegion  = regexp.MustCompile(`^[a-z]+-[a-z]+\d{1,2}$`)
	gcpZone    = regexp.MustCompile(`^[a-z]+-[a-z]+\d{1,2}-[a-z][a-z0-9]*$`)
	gcpName    = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

// GCPRules returns the rules for cloudProvider: gcp.
func GCPRules() Rules {
	return Rules{cidrBits: bounds{8, 29}, complete: completeGCP}
}

func completeGCP(l *loader) {
	const region = "us-central1"
	gcp := &l.config.Platform.GCP
	fallBack(l, "platform.gcp.region", region)
	fallBack(l, "platform.gcp.machineType", "e2-standard-2")
	fallBack(l, "platform.gcp.bootDiskSizeGB", l.config.Node.RootDiskGB)
	if strings.EqualFold(gcp.Region, region) {
		// Not every region has a zone a, so elsewhere the choice is left to the platform.
		fallBack(l, "platform.gcp.zone", region+"-a")
	}

	if gcp.Project == "" {
		l.fail("platform.gcp.project", "a project is required", "set it to an ID from `gcloud projects list`")
	}
	l.checkID("platform.gcp.project", gcpProject, "a project ID", "my-project-123")
	l.checkID("platform.gcp.region", gcpRegion, "a GCP region", region)
	l.checkID("platform.gcp.zone", gcpZone, "a GCP zone", region+"-a")
	l.checkID("platform.gcp.machineType", gcpName, "a machine type", "e2-standard-2")
	l.checkID("platform.gcp.dnsZoneName", gcpName, "the name of a Cloud DNS zone", "example-com")
	l.checkZone("platform.gcp", gcp.Zone, strings.HasPrefix(gcp.Zone, gcp.Region+"-"))
	if l.config.Given("platform.gcp.bootDiskSizeGB") {
		l.checkDisk("platform.gcp.bootDiskSizeGB", gcp.BootDiskSizeGB, minRootDiskGB)
	}

	if gcp.CredentialsPath != "" && l.opts.Open == nil {
		l.fail("platform.gcp.credentialsPath", noFiles, "remove it")
	}
	l.expandPath("platform.gcp.credentialsPath", &gcp.CredentialsPath)
}
