package ssh_test

import (
	"errors"
	"net"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/internal/ssh"
	"cluster-install.io/microshift-installer/internal/wait"
)

func TestThroughAProxy(t *testing.T) {
	for scheme, start := range map[string]func(*testing.T, string) string{"http://": httpProxy, "": httpProxy, "socks5://": socksProxy, "socks5h://": socksProxy} {
		t.Run("scheme "+strings.TrimSuffix(scheme, "://"), func(t *testing.T) {
			target := newServer(t, newKey(t)).target
			proxy := start(t, target.Address)
			onlyProxy := dialFunc(func(address string) (net.Conn, error) {
				if address != proxy {
					return nil, errors.New("went around the proxy")
				}
				return net.Dial("tcp", proxy)
			})
			through := func(userinfo, address string) *ssh.Client {
				route, err := ssh.NewRoute(onlyProxy, scheme+userinfo+proxy, "")
				must(t, err)
				target.Dialer, target.Address = route, address
				return newClient(t, target)
			}

			wantEcho(t, through(proxyUserinfo+"@", nodeName))
			if err := through(proxyUserinfo+"@", "booting.invalid:22").Connect(t.Context()); !wait.Heals(err) {
				t.Errorf("a node that is not up yet: got %v, want an error that can heal", err)
			}
			for _, userinfo := range []string{"me:hunter2@", ""} {
				err := through(userinfo, nodeName).Connect(t.Context())
				if err == nil || wait.Heals(err) || !strings.Contains(err.Error(), "ALL_PROXY") || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("login %q: got %v, want a final error that names ALL_PROXY and no password", userinfo, err)
				}
			}
		})
	}
}

func TestNoProxyDecidesWhatIsDialled(t *testing.T) {
	for _, c := range []struct{ noProxy, address, want string }{
		{"", "127.0.0.2:22", "127.0.0.1:1080"},
		{"127.0.0.3", "127.0.0.2:22", "127.0.0.1:1080"},
		{"*", "127.0.0.2:22", "127.0.0.2:22"},
		{"other.invalid, 127.0.0.2", "127.0.0.2:22", "127.0.0.2:22"},
		{"127.0.0.0/24", "127.0.0.2:22", "127.0.0.2:22"},
		{"::1", "[::1]:22", "[::1]:22"},
		{".demo.invalid", "api.demo.invalid:22", "api.demo.invalid:22"},
		{".demo.invalid", "mydemo.invalid:22", "127.0.0.1:1080"},
	} {
		var dialled string
		route, err := ssh.NewRoute(dialFunc(func(address string) (net.Conn, error) {
			dialled = address
			return nil, errors.New("only noted")
		}), "socks5://127.0.0.1", c.noProxy)
		must(t, err)
		if _, _ = route.DialContext(t.Context(), "tcp", c.address); dialled != c.want {
			t.Errorf("NO_PROXY=%q: dialled %s for %s, want %s", c.noProxy, dialled, c.address, c.want)
		}
	}
}

func TestProxyIsSpelledAsKubectlTakesIt(t *testing.T) {
	for value, want := range map[string]string{"socks5h://me:pw@127.0.0.1": "socks5://me:pw@127.0.0.1:1080", "127.0.0.1:3128/": "http://127.0.0.1:3128/"} {
		route, err := ssh.NewRoute(nil, value, "")
		must(t, err)
		if got := route.Proxy("127.0.0.2").String(); got != want {
			t.Errorf("%s became %s, want %s", value, got, want)
		}
	}
}

func TestBadProxyIsRefusedWithoutBeingEchoed(t *testing.T) {
	for _, value := range []string{
		"ftp://me:hunter2@127.0.0.1", "socks5://me:hunter2@", "http://me:hunter2%@127.0.0.1", "http://me:hunter2@127.0.0.1:port",
		// These parse, with the user for a host and the start of the password for a port.
		"http://me:1234#hunter2@127.0.0.1", "http://me:1234/hunter2@127.0.0.1", "socks5://me:1234?hunter2@127.0.0.1",
	} {
		if _, err := ssh.NewRoute(nil, value, ""); err == nil || !strings.Contains(err.Error(), "ALL_PROXY") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", value, err)
		}
	}
}
