package ssh_test

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"
)

// Both proxies know one name, and lead it to the test's own server.
const (
	nodeName      = "node.invalid:22"
	proxyLogin    = "me:p@ss/word"
	proxyUserinfo = "me:p%40ss%2Fword"
)

// relay sends the reply in one packet with the server's banner, as a proxy may.
func relay(client net.Conn, reply, backend string) {
	server, err := net.Dial("tcp", backend)
	if err != nil {
		return
	}
	defer server.Close()
	fromServer := bufio.NewReader(server)
	banner, _ := fromServer.ReadString('\n')
	_, _ = io.WriteString(client, reply+banner)
	go func() { _, _ = io.Copy(client, fromServer) }()
	_, _ = io.Copy(server, client)
}

func httpProxy(t *testing.T, backend string) string {
	return listen(t, func(conn net.Conn) {
		request, err := http.ReadRequest(bufio.NewReader(conn))
		if err != nil {
			return
		}
		request.Header.Set("Authorization", request.Header.Get("Proxy-Authorization"))
		switch user, password, _ := request.BasicAuth(); {
		case user+":"+password != proxyLogin:
			_, _ = io.WriteString(conn, "HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
		case request.Method != http.MethodConnect || request.RequestURI != nodeName:
			_, _ = io.WriteString(conn, "HTTP/1.1 502 Bad Gateway\r\n\r\n")
		default:
			relay(conn, "HTTP/1.1 200 Connection established\r\n\r\n", backend)
		}
	})
}

// socksProxy speaks RFC 1928 with the login of RFC 1929.
func socksProxy(t *testing.T, backend string) string {
	return listen(t, func(conn net.Conn) {
		take := func(n int) []byte {
			b := make([]byte, n)
			_, _ = io.ReadFull(conn, b)
			return b
		}
		counted := func() string { return string(take(int(take(1)[0]))) }
		say := func(reply string) { _, _ = io.WriteString(conn, reply) }

		if take(1); counted() == "\x00" {
			say("\x05\xff")
			return
		}
		say("\x05\x02")
		if take(1); counted()+":"+counted() != proxyLogin {
			say("\x01\x01")
			return
		}
		say("\x01\x00")
		const bound = "\x00\x01\x7f\x00\x00\x01\x00\x00"
		if take(4); counted()+":"+strconv.Itoa(int(binary.BigEndian.Uint16(take(2)))) != nodeName {
			say("\x05\x05" + bound)
			return
		}
		relay(conn, "\x05\x00"+bound, backend)
	})
}
