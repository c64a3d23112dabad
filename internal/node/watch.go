package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// The node repeats its status every second, so this much silence is a dead connection.
	maxSilence = 30 * time.Second
	maxLine    = 4 << 10
)

// Both mean that the connection is of no more use, while the node may well be working on.
var (
	ErrSilent     = errors.New("the node has stopped answering")
	ErrEndedEarly = errors.New("the node's status ended before a result")
)

// Watch follows an attempt and returns its Done or Failed status.
//
// seen, which may be nil, gets each change, the last included. It also gets the Running stages of an
// earlier attempt that the node has to finish first, but never that attempt's result.
func (c Client) Watch(ctx context.Context, attempt string, seen func(Status)) (Status, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(maxSilence, func() { stop(ErrSilent) })
	defer silence.Stop()

	stream := statusStream{attempt: attempt, seen: seen}
	err := c.control(ctx, nil, writerFunc(func(p []byte) (int, error) {
		silence.Reset(maxSilence)
		if err := stream.feed(p); err != nil {
			stop(err)
			return 0, err
		}
		return len(p), nil
	}), "watch", attempt)

	switch {
	case stream.concluded():
		// Whatever became of the connection afterwards.
		return stream.last, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil:
		err = ErrEndedEarly
	}
	return Status{}, fmt.Errorf("following the node: %w", err)
}

// statusStream turns the output of `watch`, in pieces of any size, into changes of status.
type statusStream struct {
	attempt string
	seen    func(Status)
	partial []byte
	last    Status
}

func (s *statusStream) concluded() bool {
	return s.last.State == Done || s.last.State == Failed
}

func (s *statusStream) feed(p []byte) error {
	s.partial = append(s.partial, p...)
	for !s.concluded() {
		line, rest, whole := bytes.Cut(s.partial, []byte("\n"))
		if !whole {
			break
		}
		s.partial = rest
		status, err := parseStatus(string(line))
		if err != nil {
			return err
		}
		if status == s.last || status.Attempt != s.attempt && status.State != Running {
			continue
		}
		s.last = status
		if s.seen != nil {
			s.seen(status)
		}
	}
	if len(s.partial) > maxLine {
		return errTooLong
	}
	return nil
}
