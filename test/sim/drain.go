package sim

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// clients counts the API's open connections.
type clients struct{ open atomic.Int64 }

func (c *clients) track(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		c.open.Add(1)
	case http.StateClosed, http.StateHijacked:
		c.open.Add(-1)
	}
}

// Drain returns once no client is connected to the cloud's API, and so every request that one
// sent before it died has had its effect. A live client's idle connection keeps it waiting.
func (s *Sim) Drain(ctx context.Context) error {
	// Connections are accepted in order, so an answer on a new one shows that all earlier ones are
	// counted. The request is unsigned, which keeps it out of the journal.
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, s.Endpoint(), nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("draining the simulator: %w", err)
	}
	response.Body.Close()
	for s.clients.open.Load() > 0 {
		select {
		case <-time.After(2 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("draining the simulator: %w", context.Cause(ctx))
		}
	}
	return nil
}
