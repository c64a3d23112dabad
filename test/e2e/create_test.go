package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
)

func TestCreateShowDestroyAndCreateAgain(t *testing.T) {
	w := newWorld(t, sim.Options{})
	original := w.Read(config)
	first := w.Create("cluster").OK()
	for _, line := range []string{"export KUBECONFIG=" + w.Path("auth/kubeconfig") + "\n", "https://api.demo.example.com:6443\n", "Time elapsed: "} {
		if !strings.Contains(first.Stdout, line) {
			t.Errorf("the result lacks %q\n%s", line, first)
		}
	}
	if strings.Contains(first.Stderr, "\x1b") {
		t.Errorf("escape sequences went to a pipe\n%s", first)
	}
	w.wantResources(whole)
	equal(t, "DNS", w.records(), fmt.Sprintf("*.apps.demo.example.com=%s api.demo.example.com=%[1]s demo.example.com=%[1]s", w.vm().PublicIP))
	equal(t, "a secret under the first-boot key", w.vm().Node.State().SecretExposed, false)
	if !regexp.MustCompile(`critical path: install-config .*microshift_node .* > ready `).MatchString(w.Read(log)) {
		t.Errorf("the log has no critical path:\n%s", w.Read(log))
	}

	stateBefore := w.Read(state)
	w.wantWrites(func() { w.Create("cluster").OK("export KUBECONFIG=") })
	equal(t, "the state after an empty run", w.Read(state), stateBefore)

	var before, after struct{ InfraID string }
	w.Destroy("-o", "json").OK().Decode(&before)
	w.wantResources(0)
	equal(t, "subscriptions", w.sim.Subscriptions(), 0)
	equal(t, "the files left", fmt.Sprint(filesOf(t, w.Dir)), "[.microshift_install.lock .microshift_install.log cluster-state.json install-config.yaml]")
	w.Destroy().OK("found nothing of " + before.InfraID)

	w.Create("cluster", "-o", "json").OK().Decode(&after)
	w.wantResources(whole)
	if !regexp.MustCompile(`^demo-[a-z0-9]{5}$`).MatchString(after.InfraID) || after.InfraID == before.InfraID {
		t.Errorf("the infra ID went from %s to %s", before.InfraID, after.InfraID)
	}
	equal(t, "the config", w.Read(config), original)
}

func filesOf(t *testing.T, dir string) []string {
	var names []string
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return names
}

func TestEachTargetGoesOnFromTheLast(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Create("install-config").OK("is valid")
	equal(t, "the files after install-config", fmt.Sprint(filesOf(t, w.Dir)), "[install-config.yaml]")
	w.Create("userdata").OK("waits for them", "--standalone")
	equal(t, "calls by the offline targets", len(w.sim.Calls()), 0)

	userdata := w.Read("userdata/cloud-init.yaml")
	infrastructure := w.Create("infrastructure").OK()
	equal(t, "the VM's userdata", string(w.vm().UserData), userdata)
	w.wantWrites(func() { w.follow(infrastructure, "To install MicroShift").OK() }, "deliver", "hostkey-commit", "hostkey-prepare")

	var stored struct {
		Version   int
		Resources []struct{ Name, Type, Provider, ID string }
	}
	if err := json.Unmarshal([]byte(w.Read(state)), &stored); err != nil {
		t.Fatal(err)
	}
	equal(t, "the state's version", stored.Version, 1)
	if !slices.Contains(stored.Resources, struct{ Name, Type, Provider, ID string }{"microshift_node", "aws_instance", "aws", w.vm().ID}) {
		t.Errorf("the state lists %v", stored.Resources)
	}
	var metadata struct {
		ClusterName, Platform, InfraID string
		AWS                            struct{ Region string }
	}
	if err := json.Unmarshal([]byte(w.Read("metadata.json")), &metadata); err != nil {
		t.Fatal(err)
	}
	equal(t, "the metadata", metadata.ClusterName+" "+metadata.Platform+" "+metadata.AWS.Region, "demo aws "+sim.Region)
	for _, r := range w.sim.Resources() {
		if r.Record == nil && r.Tags["kubernetes.io/cluster/"+metadata.InfraID] != "owned" {
			t.Errorf("%s has the tags %v", r.ID, r.Tags)
		}
	}
}

func TestLaunch(t *testing.T) {
	for name, test := range map[string]struct {
		version, region string
		lines           []string
		want            string
	}{
		"defaults":               {"4.14", "us-east-2", nil, `^t2.medium us-east-2a RHEL-9\.2\.0_HVM-\d+-x86_64-\d+-Hourly2-GP3 \[30 20\]$`},
		"newest build, not beta": {"4.20.3", "us-east-2", nil, `RHEL-9\.6\.0_HVM-20260811-x86_64-\d+-Hourly2-GP3 `},
		"arm64":                  {"4.18", "us-east-2", []string{"    instanceType: t4g.large"}, `^t4g.large \S+ RHEL-9\.4\.0_HVM-\d+-arm64-`},
		"region without t2":      {"4.22", "eu-north-1", nil, `^t3.medium eu-north-1a RHEL-9\.8\.0_HVM_GA-`},
		"first zone without t2":  {"4.22", "us-west-2", nil, `^t2.medium us-west-2b `},
		"zone and disks":         {"4.22", "us-east-2", []string{"    zone: us-east-2c", "node: {rootDiskGB: 50, dataDiskGB: 0}"}, ` us-east-2c \S+ \[50\]$`},
		"unknown newer version":  {"4.23", "us-east-2", nil, ` RHEL-9\.8\.0_`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sim.Options{EmptyPages: true, PageSize: 2})
			w.Edit(config, `"4.22"`, test.version)
			w.Edit(config, sim.Region, test.region)
			w.Configure(test.lines...)
			w.Create("cluster").OK()

			vm := w.vm()
			var sizes []int
			for _, disk := range vm.Disks {
				sizes = append(sizes, disk.SizeGB)
				equal(t, disk.Device, fmt.Sprint(disk.Type, disk.Encrypted, disk.DeleteOnTermination), fmt.Sprint("gp3", true, true))
			}
			if got := fmt.Sprintf("%s %s %s %v", vm.InstanceType, vm.Zone, vm.ImageName, sizes); !regexp.MustCompile(test.want).MatchString(got) {
				t.Errorf("launched %s, want %s", got, test.want)
			}
			equal(t, "IMDS", fmt.Sprint(vm.Metadata.Tokens, vm.Metadata.HopLimit), fmt.Sprint("required", 1))
			w.wantWrites(func() { w.Create("cluster").OK() })
		})
	}
}

func TestWithoutDNSRoute53IsNeverCalled(t *testing.T) {
	w := newWorld(t, sim.Options{})
	w.Edit(config, "baseDomain: example.com", "manageDNS: false")
	w.Create("cluster").OK()
	if server := "server: https://" + w.vm().PublicIP + ":6443"; !strings.Contains(w.Read("auth/kubeconfig"), server) {
		t.Errorf("the kubeconfig lacks %q", server)
	}
	w.Destroy().OK()
	w.wantResources(0)
	if i := slices.IndexFunc(w.sim.Calls(), func(c sim.Call) bool { return c.Service == "route53" }); i >= 0 {
		t.Errorf("it called %s", w.sim.Calls()[i].Action)
	}
}

func TestConfigFileAndNameChooseTheDirectory(t *testing.T) {
	w := newWorld(t, sim.Options{})
	// The secret's path starts at the config's own folder.
	w.Write("pull.json", sim.PullSecret)
	w.Edit(config, "pullSecret: '"+sim.PullSecret+"'", "pullSecretFile: pull.json")
	var result struct{ Name, Dir, Kubeconfig string }
	w.Run("create", "cluster", "--config", w.Path(config), "--name", "edge", "-o", "json").OK().Decode(&result)
	equal(t, "the kubeconfig", result.Kubeconfig, filepath.Join(w.Home, ".microshift-installer", "edge", "auth", "kubeconfig"))

	w.Run("create", "cluster", "--name", "edge").Exits(3, "holds a cluster", "--config")
	w.Run("destroy", "cluster").Exits(2, "Destroy the cluster edge?", "--yes")
	w.Run("create", "userdata", "--config", w.Path(config)).OK()
	w.Run("destroy", "cluster", "--yes").Exits(2, "several clusters: demo, edge")
	w.wantResources(whole)
	w.Run("destroy", "cluster", "--name", "edge").OK()
	w.wantResources(0)
}

func TestTheSSHCommandNamesAKeyThatWorks(t *testing.T) {
	w := newWorld(t, sim.Options{})
	home := &harness.Cluster{User: w.User, Dir: filepath.Join(w.Home, ".ssh")}
	if err := os.Mkdir(home.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	home.Write("id_rsa", "private")
	home.Write("id_rsa.pub", "ssh-rsa UNRELATED")
	w.Create("cluster").OK("ssh -i " + w.Path("auth/id_ed25519"))
	home.Write("id_rsa.pub", regexp.MustCompile(`ssh-ed25519 \S+`).FindString(w.Read(config)))
	w.Create("cluster").OK("ssh -i " + home.Path("id_rsa"))
}
