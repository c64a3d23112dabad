package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/sim"
)

// ConfigFile is the install-config's name in a cluster's directory.
const ConfigFile = "install-config.yaml"

// Window is the consistency window under Simulated. A simulator's ReadLag must be shorter.
const Window = time.Second

// Simulated starts a simulator for the length of the test, and returns a user of it.
// The test fails if the simulator ends with violations.
func Simulated(t testing.TB, options sim.Options) (*sim.Sim, *User) {
	t.Helper()
	s, err := sim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		if violations := s.Violations(); len(violations) > 0 {
			t.Errorf("calls that Google's discovery documents or the simulator do not allow:\n%s", strings.Join(violations, "\n"))
		}
	})
	return s, NewUser(t, append(s.Env(), "MICROSHIFT_INSTALLER_CONSISTENCY_WINDOW="+Window.String())...)
}

// Cluster is an asset directory.
type Cluster struct {
	*User
	Dir string
}

// NewCluster makes a directory with a config that works on the simulated AWS.
func (u *User) NewCluster(name string) *Cluster {
	u.T.Helper()
	return u.NewClusterOn("aws", name)
}

// NewGCPCluster makes a directory with a config that works on the simulated GCP.
func (u *User) NewGCPCluster(name string) *Cluster {
	u.T.Helper()
	return u.NewClusterOn("gcp", name)
}

// NewClusterOn is for a test that takes the provider from a table.
func (u *User) NewClusterOn(provider, name string) *Cluster {
	u.T.Helper()
	c := &Cluster{User: u, Dir: u.T.TempDir()}
	if err := sim.WriteInstallConfig(c.Dir, name, provider); err != nil {
		u.T.Fatal(err)
	}
	return c
}

// Args spells a command, such as "create cluster", for this directory.
func (c *Cluster) Args(command string, flags ...string) []string {
	return append(append(strings.Fields(command), "--dir", c.Dir), flags...)
}

// Create runs `create` for a target.
func (c *Cluster) Create(target string, flags ...string) Result {
	c.T.Helper()
	return c.Run(c.Args("create "+target, flags...)...)
}

// Destroy runs `destroy cluster`.
func (c *Cluster) Destroy(flags ...string) Result {
	c.T.Helper()
	return c.Run(c.Args("destroy cluster", flags...)...)
}

// Path locates a file of the directory.
func (c *Cluster) Path(name string) string { return filepath.Join(c.Dir, filepath.FromSlash(name)) }

// Read returns a file of the directory.
func (c *Cluster) Read(name string) string {
	c.T.Helper()
	content, err := os.ReadFile(c.Path(name))
	if err != nil {
		c.T.Fatal(err)
	}
	return string(content)
}

// Write replaces a file of the directory.
func (c *Cluster) Write(name, content string) {
	c.T.Helper()
	if err := os.WriteFile(c.Path(name), []byte(content), 0o600); err != nil {
		c.T.Fatal(err)
	}
}

// Edit replaces the first old in a file, and fails the test if there is none.
func (c *Cluster) Edit(name, old, replacement string) {
	c.T.Helper()
	content := c.Read(name)
	if !strings.Contains(content, old) {
		c.T.Fatalf("%s does not hold %q", name, old)
	}
	c.Write(name, strings.Replace(content, old, replacement, 1))
}

// Configure appends lines to the config, which ends inside platform.aws or platform.gcp: four spaces add a field there.
func (c *Cluster) Configure(lines ...string) {
	c.T.Helper()
	c.Write(ConfigFile, c.Read(ConfigFile)+strings.Join(lines, "\n")+"\n")
}
