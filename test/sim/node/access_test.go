package node_test

import (
	"context"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"cluster-install.io/microshift-installer/test/sim"
)

// knock returns why the proxy would not connect, or nothing.
func (m *machine) knock(host, port string) string {
	conn, err := m.dial(host, port)
	if err != nil {
		return err.Error()
	}
	conn.Close()
	return ""
}

func TestProxyFollowsTheCloud(t *testing.T) {
	for name, block := range map[string]func(*machine){
		"no route":   func(m *machine) { m.ec2("return", "DeleteRoute&DestinationCidrBlock=0.0.0.0/0"+m.table) },
		"no address": func(m *machine) { m.ec2("return", "DisassociateAddress&AssociationId="+m.association) },
		"stopped":    func(m *machine) { m.ec2("name", "StopInstances&InstanceId.1="+m.instance) },
		"other client": func(m *machine) {
			m.sim.Update(func(o *sim.Options) { o.ClientAddress = netip.MustParseAddr("198.51.100.1") })
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := boot(t, sim.Options{}, "9.6")
			equal(m, "before", m.knock(m.address, "22"), "")
			m.contains(m.knock(m.address, "6443"), "refused")
			m.contains(m.knock(m.address, "6444"), "TTL expired")
			block(m)
			m.contains(m.knock(m.address, "22"), "TTL expired")
		})
	}
}

func TestSSHIsRefusedWhileBooting(t *testing.T) {
	m := boot(t, sim.Options{Durations: sim.Durations{Boot: time.Hour}}, "9.6")
	m.contains(m.knock(m.address, "22"), "refused")
}

func TestNames(t *testing.T) {
	m := boot(t, sim.Options{Durations: sim.Durations{NegativeCache: time.Hour}}, "9.6")
	m.contains(m.knock("early.apps.example.com", "22"), "unreachable")
	m.addRecord("*.apps.example.com")
	equal(m, "wildcard", m.knock("web.apps.example.com", "22"), "")
	m.contains(m.knock("early.apps.example.com", "22"), "unreachable")

	m.sim.Update(func(o *sim.Options) { o.Durations.DNSSync = time.Hour })
	m.addRecord(apiName)
	m.contains(m.knock(apiName, "22"), "unreachable")
}

func TestOnlyTheUserdatasLoginWorks(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	_, otherKey := newKey()
	_, err := m.login("admin", otherKey)
	m.contains(err, "unable to authenticate")
	_, err = m.login("ec2-user", m.userKey)
	m.contains(err, "unable to authenticate")
	for _, command := range []string{"uptime", "true microshift-node-control status", control("reboot"), control("watch")} {
		_, status := m.exec(command, nil)
		equal(m, command, status, 127)
	}
}

func TestHostKeyReplacement(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	equal(m, "commit before prepare", m.status("hostkey-commit"), 1)
	line := m.run("hostkey-prepare")
	m.run("hostkey-commit")
	_, err := m.login("admin", m.userKey)
	m.contains(err, "host key mismatch")

	if m.hostKey, _, _, _, err = ssh.ParseAuthorizedKey([]byte(line)); err != nil {
		t.Fatal(err)
	}
	equal(m, "repeat", m.run("hostkey-prepare"), line)
	m.install("a", good())
	equal(m, "exposed", m.node.State().SecretExposed, false)
}

func TestSecretUnderTheOneTimeKeyIsNoted(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	m.run("hostkey-prepare")
	m.install("a", good())
	equal(m, "exposed", m.node.State().SecretExposed, true)
}

func TestHookSeesVerbs(t *testing.T) {
	m := boot(t, sim.Options{}, "9.6")
	m.sim.SetHook(func(context.Context, sim.Phase, sim.Call) sim.Fault { return sim.Fault{Kind: sim.ReplyLost} })
	equal(m, "status", m.status("deliver", m.archive("a", good())...), -1)
	calls := m.sim.Calls()
	equal(m, "call", calls[len(calls)-1], sim.Call{
		Seq: len(calls) - 1, Service: "node", Action: "deliver", Write: true, Instance: m.instance, Applied: true, Fault: sim.ReplyLost,
	})
}
