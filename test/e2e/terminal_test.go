package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/sim"
	"cluster-install.io/microshift-installer/test/terminal"
)

func TestQuestionnaireLeadsToACluster(t *testing.T) {
	w := newWorld(t, sim.Options{})
	_, key, _ := strings.Cut(w.Read(config), "sshKey: ")
	key, _, _ = strings.Cut(key, "\n")
	home := &harness.Cluster{User: w.User, Dir: w.Home}
	if err := os.Mkdir(home.Path(".ssh"), 0o700); err != nil {
		t.Fatal(err)
	}
	home.Write(".ssh/laptop.pub", key+"\n")

	hold := w.sim.Hold("packages")
	term := terminal.NewSized(t, 160, 60)
	create := term.Start(w.Command("create", "cluster"))
	term.Answer("Cloud provider")
	term.Answer("Cluster name", "edge")
	term.Answer("Create DNS records?")
	term.Answer("Base domain", sim.Zone)
	term.Answer("AWS region")
	term.Answer("MicroShift version")
	term.Expect("Pull secret")
	term.Paste(sim.PullSecret)
	term.Type(terminal.Enter)
	term.Answer("Register the node")
	term.Answer("Red Hat username", sim.RHSMUsername)
	term.Answer("Red Hat password", sim.RHSMPassword)
	term.Answer("laptop.pub")
	term.Answer("Who may reach", terminal.Down)

	term.Expect("installing packages")
	if live := regexp.MustCompile(`(?m)^\S install +\d+\.\ds  installing packages`); !live.MatchString(term.Screen()) {
		t.Errorf("no live line with the time and the stage:\n%s", term.Screen())
	}
	hold.Release()
	equal(t, "the exit code", create.Wait(), 0)
	term.Close()
	screen := term.Screen()
	if !strings.Contains(screen, "✓ ready") || strings.Contains(screen, "installing packages") || strings.Contains(term.Output(), sim.RHSMPassword) {
		t.Errorf("the last screen is:\n%s", screen)
	}
	equal(t, "the VM has the key", strings.Contains(string(w.vm().UserData), key), true)
	w.Run("create", "install-config", "--name", "edge").OK(filepath.Join(w.Home, ".microshift-installer", "edge", config))

	for _, test := range []struct {
		answer     string
		code, left int
	}{{"", 1, whole}, {"y", 0, 0}} {
		term := terminal.New(t)
		destroy := term.Start(w.Command("destroy", "cluster"))
		term.Answer("Destroy the cluster edge? [y/N]", test.answer)
		equal(t, "the exit code", destroy.Wait(), test.code)
		w.wantResources(test.left)
	}
}

func TestEveryTargetAsksAndCtrlCWritesNothing(t *testing.T) {
	for _, target := range []string{"install-config", "userdata", "infrastructure", "cluster"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			user := harness.NewUser(t)
			term := terminal.New(t)
			create := term.Start(user.Command("create", target, "--dir", "new"))
			term.Expect("Cloud provider")
			term.Type(terminal.CtrlC)
			equal(t, "the exit code", create.Wait(), 8)
			equal(t, "files written", len(filesOf(t, user.Home)), 0)
		})
	}
}
