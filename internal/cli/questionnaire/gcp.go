package questionnaire

import (
	"cmp"
	"strconv"
	"strings"

	"charm.land/huh/v2"

	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// anyZone is the answer that leaves the zone to the installer.
const anyZone = "any"

type gcpAnswers struct {
	project, region, zone, machineType, bootDisk, credentials, dnsZone string
}

// gcpBlock is platform.gcp in the file.
type gcpBlock struct {
	Project     string `yaml:"project,omitempty"`
	Region      string `yaml:"region"`
	Zone        string `yaml:"zone,omitempty"`
	MachineType string `yaml:"machineType,omitempty"`
	// BootDiskSizeGB is a number, or the text that Load is to refuse.
	BootDiskSizeGB  any    `yaml:"bootDiskSizeGB,omitempty"`
	CredentialsPath string `yaml:"credentialsPath,omitempty"`
	DNSZoneName     string `yaml:"dnsZoneName,omitempty"`
}

// gcpDefaults lays gcloud's variables over the config's defaults. It has a zone only if the user has set one.
func gcpDefaults(config installconfig.Options) installconfig.GCP {
	var defaults installconfig.GCP
	if empty, err := installconfig.Peek([]byte("cloudProvider: "+gcp), config); err == nil {
		defaults = empty.Platform.GCP
	}
	env := func(name string) string { return strings.TrimSpace(config.Getenv(name)) }
	defaults.Project = cmp.Or(env("CLOUDSDK_CORE_PROJECT"), env("GOOGLE_CLOUD_PROJECT"))
	defaults.Zone = env("CLOUDSDK_COMPUTE_ZONE")
	defaults.Region = cmp.Or(env("CLOUDSDK_COMPUTE_REGION"), regionOf(defaults.Zone), defaults.Region)
	return defaults
}

func regionOf(zone string) string { return zone[:max(strings.LastIndexByte(zone, '-'), 0)] }

func (q *interview) askGCP(askIf func(wanted func() bool, field huh.Field)) {
	onGCP := func() bool { return q.provider == gcp }
	question := func(value *string, key string, p prompt) huh.Field {
		p.fields = []string{"platform.gcp." + key}
		return q.input(value, p)
	}
	answers, defaults := &q.gcp, q.defaultGCP
	askIf(func() bool { return onGCP() && q.manageDNS }, question(&answers.dnsZone, "dnsZoneName", prompt{
		title: "Cloud DNS zone", help: "Its name. Leave this empty to find it by the base domain.", optional: true,
	}))
	askIf(onGCP, question(&answers.project, "project", prompt{
		title: "GCP project", help: "Its ID, not its name or number.", fallback: defaults.Project,
	}))
	askIf(onGCP, question(&answers.credentials, "credentialsPath", prompt{
		title: "Credentials file", help: "The path of a JSON key. Leave this empty to use the credentials from\n`gcloud auth application-default login`.", optional: true,
	}))
	askIf(onGCP, question(&answers.region, "region", prompt{title: "GCP region", fallback: defaults.Region}))
	askIf(onGCP, question(&answers.zone, "zone", prompt{
		title: "GCP zone", help: `With "` + anyZone + `", the installer picks one in the region.`, fallbackNow: q.defaultGCPZone,
	}))
	askIf(onGCP, question(&answers.machineType, "machineType", prompt{title: "Machine type", fallback: defaults.MachineType}))
	askIf(onGCP, question(&answers.bootDisk, "bootDiskSizeGB", prompt{title: "Boot disk size in GB", fallback: strconv.Itoa(defaults.BootDiskSizeGB)}))
}

func (q *interview) gcpRegion() string {
	return cmp.Or(strings.TrimSpace(q.gcp.region), q.defaultGCP.Region)
}

// defaultGCPZone offers gcloud's zone only in its own region.
func (q *interview) defaultGCPZone() string {
	if zone := q.defaultGCP.Zone; strings.EqualFold(regionOf(zone), q.gcpRegion()) {
		return zone
	}
	return anyZone
}

// renderGCP writes the region in any case, since a zone would otherwise overrule it. Other built-in defaults stay out.
func (q *interview) renderGCP() gcpBlock {
	block := gcpBlock{
		Project:         cmp.Or(strings.TrimSpace(q.gcp.project), q.defaultGCP.Project),
		Region:          q.gcpRegion(),
		MachineType:     strings.TrimSpace(q.gcp.machineType),
		CredentialsPath: q.anchor(q.gcp.credentials),
	}
	if zone := cmp.Or(strings.TrimSpace(q.gcp.zone), q.defaultGCPZone()); !strings.EqualFold(zone, anyZone) {
		block.Zone = zone
	}
	size := strings.TrimSpace(q.gcp.bootDisk)
	if n, err := strconv.Atoi(size); err == nil {
		block.BootDiskSizeGB = n
	} else if size != "" {
		block.BootDiskSizeGB = size
	}
	if q.manageDNS {
		block.DNSZoneName = strings.TrimSpace(q.gcp.dnsZone)
	}
	return block
}
