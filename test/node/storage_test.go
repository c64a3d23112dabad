//go:build integration

package node

import (
	"regexp"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset/userdata"
)

func TestDataDisk(t *testing.T) {
	t.Parallel()
	const blank50 = "53687091200 0 0 disk"
	// None of these may ever be taken.
	decoys := map[string]string{
		"fs.disk": blank20, "fs.signature": "xfs",
		"pv.disk": blank20, "pv.signature": "LVM2_member",
		"mounted.disk": blank20, "mounted.tree": "/mnt disk",
		"mapped.disk": blank20, "mapped.tree": " disk\n crypt",
		"readonly.disk":     "21474836480 1 0 disk",
		"removable.disk":    "21474836480 0 1 disk",
		"loop.disk":         "21474836480 0 0 loop",
		"empty.disk":        "0 0 0 disk",
		"scratch.disk":      `21474836480 0 0 disk Amazon\x20EC2\x20NVMe\x20Instance\x20Storage`,
		"ssd-scsi.disk":     "21474836480 0 0 disk EphemeralDisk",
		"ssd-nvme.disk":     "21474836480 0 0 disk nvme_card",
		"ssd-padded.disk":   `21474836480 0 0 disk nvme_card\x20\x20`,
		"ssd-numbered.disk": "21474836480 0 0 disk nvme_card0",
	}
	for _, c := range []struct {
		name          string
		sizeGB        int
		standalone    bool
		blank         []string
		taken, result string
	}{
		{"by size", 20, false, []string{blank50, blank20}, "/dev/b", "done"},
		{"GCP, SCSI", 20, false, []string{"21474836480 0 0 disk PersistentDisk"}, "/dev/a", "done"},
		{"GCP, NVMe", 20, false, []string{"21474836480 0 0 disk nvme_card-pd"}, "/dev/a", "done"},
		{"wrong size", 20, false, []string{blank50}, "", "storage DataDiskNotFound"},
		{"two alike", 20, false, []string{blank20, blank20}, "", "storage DataDiskNotFound"},
		{"none wanted", 0, false, []string{blank20}, "", "done"},
		{"standalone, any size", 20, true, []string{blank50}, "/dev/a", "done"},
		{"standalone, two alike", 20, true, []string{blank50, blank50}, "", "done"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHost(t, "4.14", "x86_64")
			h.remove("world/disks/nvme1n1.disk")
			// Failing takes thirty looks at every disk.
			if c.result == "done" {
				for name, content := range decoys {
					h.write("world/disks/"+name, content)
				}
			}
			for i, disk := range c.blank {
				h.write("world/disks/"+string(rune('a'+i))+".disk", disk)
			}
			h.cfg.Node.DataDiskGB = c.sizeGB
			if c.standalone {
				h.cloudInit(userdata.StandaloneForTest(h.cfg, address))
				h.expect("standalone", c.result)
			} else {
				h.boot()
				h.install(c.result)
			}
			h.equal("disk taken", strings.TrimPrefix(regexp.MustCompile(`vgcreate.*`).FindString(h.writes()), "vgcreate microshift "), c.taken)
		})
	}
}
