// Package proxy is the SOCKS5 server (RFC 1928) through which simulated machines are reached.
// It hands the client's own connection to the machine, and has no means to dial out.
package proxy

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"

	"cluster-install.io/microshift-installer/test/sim/cloud"
)

const (
	version = 5

	methodNone         = 0
	methodUnacceptable = 0xff

	commandConnect = 1

	addressIPv4 = 1
	addressName = 3
	addressIPv6 = 4

	replySucceeded          = 0
	replyHostUnreachable    = 4
	replyRefused            = 5
	replyTimedOut           = 6
	replyCommandUnsupported = 7
)

// Proxy leads into simulated clouds.
type Proxy struct {
	Networks []cloud.Network
	// Source is the address that clients appear to come from.
	Source func() netip.Addr
}

// Serve returns when l is closed. Connections end with ctx.
func (p *Proxy) Serve(ctx context.Context, l net.Listener) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			p.handle(conn)
		}()
	}
}

func (p *Proxy) handle(conn net.Conn) {
	// Nothing is buffered: whatever follows the request belongs to the machine.
	in := &reader{from: conn}
	if in.byte() != version {
		return
	}
	if !slices.Contains(in.bytes(int(in.byte())), methodNone) {
		_, _ = conn.Write([]byte{version, methodUnacceptable})
		return
	}
	if _, err := conn.Write([]byte{version, methodNone}); err != nil {
		return
	}
	command := in.bytes(3)[1]
	host := in.host()
	port := binary.BigEndian.Uint16(in.bytes(2))
	if in.err != nil {
		return
	}
	var serve func(net.Conn)
	reply := byte(replyCommandUnsupported)
	if command == commandConnect {
		serve, reply = p.route(host, port)
	}
	if _, err := conn.Write([]byte{version, reply, 0, addressIPv4, 0, 0, 0, 0, 0, 0}); err == nil && serve != nil {
		serve(conn)
	}
}

func (p *Proxy) route(host string, port uint16) (func(net.Conn), byte) {
	addr, ok := p.resolve(host)
	if !ok {
		return nil, replyHostUnreachable
	}
	for _, network := range p.Networks {
		if machine, ok := network.Reach(p.Source(), netip.AddrPortFrom(addr, port)); ok {
			if serve := machine.Listener(port); serve != nil {
				return serve, replySucceeded
			}
			return nil, replyRefused
		}
	}
	// A cloud drops such packets. Reporting the timeout at once spares tests the wait.
	return nil, replyTimedOut
}

func (p *Proxy) resolve(host string) (netip.Addr, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap(), true
	}
	for _, network := range p.Networks {
		if addr, ok := network.Resolve(host); ok {
			return addr, true
		}
	}
	return netip.Addr{}, false
}

// reader keeps its first error and yields zeros from then on.
type reader struct {
	from io.Reader
	err  error
}

func (r *reader) bytes(n int) []byte {
	b := make([]byte, n)
	if r.err == nil {
		_, r.err = io.ReadFull(r.from, b)
	}
	return b
}

func (r *reader) byte() byte { return r.bytes(1)[0] }

func (r *reader) host() string {
	switch r.byte() {
	case addressIPv4:
		return net.IP(r.bytes(net.IPv4len)).String()
	case addressIPv6:
		return net.IP(r.bytes(net.IPv6len)).String()
	case addressName:
		return string(r.bytes(int(r.byte())))
	}
	r.err = net.InvalidAddrError("unknown SOCKS address type")
	return ""
}
