package node

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"cluster-install.io/microshift-installer/test/sim/kube"
)

var (
	minorVersion = regexp.MustCompile(`^\d+\.\d+$`)
	refusedName  = regexp.MustCompile(`^(localhost|127\.0\.0\.1|10\.44\.0\.0|(kubernetes|openshift)(\.default(\.svc(\.cluster\.local)?)?)?)$`)
)

type stage struct {
	name string
	// inputs are the files whose change makes a finished stage run again.
	inputs []string
	// run is nil for a stage that only takes time. Its error is the stage's output.
	run func(*Node) error
}

func stages() []stage {
	settings := []string{settingsPath}
	configuration := []string{settingsPath, namesPath, pullSecretPath}
	return []stage{
		{"system", settings, (*Node).checkSystem},
		// A new password for the same login is no reason to register again.
		{"register", slices.DeleteFunc(credentialPaths(), func(path string) bool { return path == secrets+"rhsm-password" }), (*Node).register},
		{"repos", settings, nil},
		{"packages", settings, nil},
		{"storage", settings, nil},
		{"firewall", settings, nil},
		{"configure", configuration, (*Node).configure},
		{"start", configuration, (*Node).start},
		{"health", append([]string{attemptPath}, configuration...), (*Node).checkHealth},
	}
}

// Stages lists the stages in order.
func Stages() []string {
	var names []string
	for _, s := range stages() {
		names = append(names, s.name)
	}
	return names
}

func (n *Node) checkSystem() error {
	for _, key := range []string{"version", "rhel"} {
		if !minorVersion.MatchString(n.setting(key)) {
			return fmt.Errorf("%s: %s=%s is not a minor version", settingsPath, key, n.setting(key))
		}
	}
	have, want := n.hardware.RHEL, n.setting("rhel")
	supported := have == want || slices.Contains(strings.Fields(n.setting("rhel-also")), have)
	newer := numbers(have)[0] == numbers(want)[0] && numbers(have)[1] > numbers(want)[1]
	if accepted := supported || newer && n.setting("rhel-newer") == "yes"; !accepted {
		return fmt.Errorf("unsupported RHEL release %s: MicroShift %s needs %s", have, n.setting("version"), want)
	}
	return nil
}

func numbers(version string) []int {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	return []int{major, minor}
}

func (n *Node) configure() error {
	if len(n.files[pullSecretPath]) == 0 {
		return errors.New(pullSecretPath + " is missing or empty")
	}
	return nil
}

func (n *Node) start() (err error) {
	// A restart ends the old server even if the new one then fails.
	n.api, n.healthy = nil, false
	names, hostname := strings.Fields(string(n.files[namesPath])), strings.ToLower(n.setting("hostname"))
	if i := slices.IndexFunc(names, refusedName.MatchString); i >= 0 {
		return fmt.Errorf("microshift: invalid configuration: subjectAltNames must not contain %s", names[i])
	}
	if _, err := netip.ParseAddr(hostname); err == nil {
		return fmt.Errorf("microshift: NodeName can not be an IP address: %q", hostname)
	}
	if n.pki == nil {
		if n.pki, err = kube.NewPKI(); err != nil {
			return err
		}
	}
	n.certified = names
	n.api, err = kube.NewServer(n.pki, kube.Cluster{
		NodeName: hostname, Names: names, Version: n.setting("version"), RHEL: n.hardware.RHEL,
		Arch: n.hardware.Arch, InternalIP: n.hardware.PrivateIP.String(), Storage: n.hardware.DataDisks > 0,
		Ready: func() bool {
			n.mu.Lock()
			defer n.mu.Unlock()
			return n.healthy
		},
	})
	return err
}

// checkHealth is where a bad pull secret shows: the service starts without any image.
func (n *Node) checkHealth() error {
	err := pullImages(n.files[pullSecretPath])
	n.healthy = err == nil
	return err
}
