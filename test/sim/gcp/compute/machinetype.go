package compute

import (
	"path"
	"slices"
	"strings"
)

const (
	x86 = "X86_64"
	arm = "ARM64"
)

type machineType struct {
	header
	CPUs         int           `json:"guestCpus"`
	MemoryMB     int           `json:"memoryMb"`
	Architecture string        `json:"architecture"`
	Shared       bool          `json:"isSharedCpu"`
	Accelerators []accelerator `json:"accelerators,omitempty"`

	series series
}

type accelerator struct {
	Type  string `json:"guestAcceleratorType"`
	Count int    `json:"guestAcceleratorCount"`
}

type series struct {
	name, architecture string
	// quota is the regional metric that its processors count toward.
	quota string
	// disks are the types that it takes, the default first.
	disks []string
	// only lists the zones that have it, if not all do, and except those that lack it.
	only, except []string
}

func allSeries() []series {
	persistent, hyper := []string{"pd-standard", "pd-balanced", "pd-ssd"}, []string{"hyperdisk-balanced"}
	return []series{
		{name: "e2", architecture: x86, quota: "CPUS", disks: persistent},
		{name: "n2", architecture: x86, quota: "N2_CPUS", disks: persistent, except: []string{"us-west1-a"}},
		{name: "n4", architecture: x86, disks: hyper, except: []string{"us-central1-f"}},
		{name: "h4d", architecture: x86, disks: hyper, only: []string{"us-central1-a"}},
		{name: "t2a", architecture: arm, quota: "T2A_CPUS", disks: persistent, only: []string{"us-central1-b", "us-central1-f", "europe-west4-a"}},
		{name: "c4a", architecture: arm, disks: hyper, except: []string{"us-central1-f"}},
		{name: "g2", architecture: x86, disks: persistent[1:], only: []string{"us-central1-a", "us-central1-b"}},
	}
}

// machineTypeAt looks up a path such as projects/P/zones/Z/machineTypes/T.
func machineTypeAt(at string) (machineType, bool) {
	name, zone := path.Base(at), path.Base(path.Dir(path.Dir(at)))
	prefix, size, _ := strings.Cut(name, "-")
	t := machineType{header: fixedHeader("machineType", at)}
	t.Zone = zone // a name here, not a link
	for _, s := range allSeries() {
		if s.name == prefix && (s.only == nil || slices.Contains(s.only, zone)) && !slices.Contains(s.except, zone) {
			t.series, t.Architecture = s, s.architecture
		}
	}
	if memory, ok := map[string]int{"e2-micro": 1024, "e2-small": 2048, "e2-medium": 4096}[name]; ok {
		t.CPUs, t.MemoryMB, t.Shared = 2, memory, true
	} else {
		t.CPUs = map[string]int{"standard-2": 2, "standard-4": 4, "standard-8": 8, "standard-16": 16, "standard-32": 32, "standard-32-metal": 32}[size]
		t.MemoryMB = 4096 * t.CPUs
	}
	if prefix == "g2" {
		t.Accelerators = []accelerator{{"nvidia-l4", 1}}
	}
	return t, t.series.name != "" && t.CPUs > 0 && name != "g2-standard-2"
}

func (c *request) getMachineType() (any, error) {
	if t, ok := machineTypeAt(c.target); ok {
		return t, nil
	}
	return nil, notFound(c.target)
}
