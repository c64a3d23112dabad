package node

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatchReportsChangesAndNoOldResult(t *testing.T) {
	c := replying(io.ErrUnexpectedEOF,
		"\nattempt=old stage=packages state=running\nattempt=old stage=health state=done\n",
		"attempt=new stage=sys", "tem state=running\nattempt=new stage=system state=running\n\n",
		"attempt=new stage=register state=failed\n")
	var seen []Status
	got, err := c.Watch(t.Context(), "new", func(s Status) { seen = append(seen, s) })
	want := []Status{{"old", "packages", Running}, {"new", "system", Running}, {"new", "register", Failed}}
	if err != nil || got != want[2] || !slices.Equal(seen, want) {
		t.Errorf("got %v, %v after %v", got, err, seen)
	}
}

func TestWatchFailsWithoutAResult(t *testing.T) {
	for want, c := range map[string]Client{
		ErrEndedEarly.Error():    replying(nil, "attempt=old stage=health state=done\n"),
		io.ErrClosedPipe.Error(): replying(io.ErrClosedPipe, "attempt=new stage=health state=running\n"),
		"not a status":           replying(nil, "Please login as ec2-user\n"),
		errTooLong.Error():       replying(nil, strings.Repeat("x", maxLine+1)),
	} {
		if _, err := c.Watch(t.Context(), "new", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWatchGivesUpOnlyOnSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		beats := 0
		c := Client{runnerFunc(func(ctx context.Context, _ string, _ io.Reader, stdout io.Writer) error {
			for ; beats < 10 && ctx.Err() == nil; beats++ {
				_, _ = io.WriteString(stdout, "\n")
				time.Sleep(maxSilence - time.Second)
			}
			<-ctx.Done()
			return ctx.Err()
		})}
		if _, err := c.Watch(t.Context(), "a", nil); !errors.Is(err, ErrSilent) || beats != 10 {
			t.Errorf("got %v after %d heartbeats", err, beats)
		}
	})
}
