package node_test

import (
	"bytes"
	"crypto/ed25519"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"

	"cluster-install.io/microshift-installer/test/sim/call"
	"cluster-install.io/microshift-installer/test/sim/cloud"
	"cluster-install.io/microshift-installer/test/sim/node"
)

// scripted is a node in no cloud that boots the installer's golden script: 4.20, on RHEL 9.6 or newer.
type scripted struct {
	*node.Node
	t *testing.T
}

func bootScript(t *testing.T, boot time.Duration, rhel string, edits ...string) scripted {
	script := string(must(os.ReadFile("../../../pkg/asset/userdata/testdata/startup-script.sh")))
	settings := node.Settings{Boot: boot, Stage: func(string) time.Duration { return 0 }, Password: node.Password}
	journal := call.NewJournal(t.Context(), func() call.Hook { return nil })
	world := node.World{Settings: func() node.Settings { return settings }, Journal: journal, Holds: &node.Holds{}}
	n := node.New(world, cloud.Hardware{RHEL: rhel, StartupScript: []byte(strings.NewReplacer(edits...).Replace(script))})
	n.PowerOn()
	t.Cleanup(n.PowerOff)
	return scripted{n, t}
}

// login trusts the key that the machine reports.
func (s scripted) login() (*ssh.Client, error) {
	// Both ends of SSH begin by writing, which a single pipe would block.
	client, near := net.Pipe()
	far, server := net.Pipe()
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			ends[0].Close()
		}()
	}
	go s.Listener(22)(server)
	hostKey, _, _, _, err := ssh.ParseAuthorizedKey([]byte(s.HostKey()))
	if err != nil {
		s.t.Fatal(err)
	}
	installer := must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))))
	conn, channels, requests, err := ssh.NewClientConn(client, "node", &ssh.ClientConfig{
		User: "microshift", Auth: []ssh.AuthMethod{ssh.PublicKeys(installer)}, HostKeyCallback: ssh.FixedHostKey(hostKey),
	})
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(conn, channels, requests), nil
}

// install returns the last status line.
func (s scripted) install() string {
	client := must(s.login())
	defer client.Close()
	session := must(client.NewSession())
	session.Stdin = bytes.NewReader((&machine{T: s.t, address: "192.0.2.7"}).archive("a", good()))
	must(session.Output(control("deliver")))
	lines := strings.Split(strings.TrimSpace(string(must(must(client.NewSession()).Output(control("watch a"))))), "\n")
	return lines[len(lines)-1]
}

func TestScriptedNodeAnswersBeforeItsUserExists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, s := &machine{T: t}, bootScript(t, 100*time.Second, "9.6")
		time.Sleep(80 * time.Second)
		equal(m, "early host key", s.HostKey(), "")
		time.Sleep(15 * time.Second)
		_, err := s.login()
		m.contains(err, "unable to authenticate")
		time.Sleep(6 * time.Second)
		equal(m, "result", s.install(), "attempt=a stage=health state=done")
		equal(m, "exposed", s.State().SecretExposed, false)
	})
}

func TestScriptedNodeChecksRHEL(t *testing.T) {
	const done, refused = "attempt=a stage=health state=done", "attempt=a stage=system state=failed"
	for _, c := range []struct{ rhel, setting, want string }{
		{"9.10", "rhel-newer=yes", done},
		{"9.4", "rhel-newer=yes", refused},
		{"10.8", "rhel-newer=yes", refused},
		{"9.8", "", refused},
		{"9.7", "rhel-also=9.7", done},
	} {
		got := bootScript(t, 0, c.rhel, "rhel-newer=yes", c.setting).install()
		equal(&machine{T: t}, c.rhel+" with "+c.setting, got, c.want)
	}
}

func TestScriptIsReadNotRun(t *testing.T) {
	const start = "\tenable_unit microshift-node.service\n"
	m := &machine{T: t}
	s := bootScript(t, 0, "9.6", start, "dnf install tmux\n"+`write_file 0600 $'/a\x20b' base64 <<'X'`+"\nAP8=\nX\n"+start)
	equal(m, "file", string(s.State().Files["/a b"]), "\x00\xff")

	m.contains(bootScript(t, 0, "9.6", start, "").Console(), "does not install and start")
	_, err := bootScript(t, 0, "9.6", "\nset_up_once ", "\n# ").login()
	m.contains(err, "unable to authenticate")
}
