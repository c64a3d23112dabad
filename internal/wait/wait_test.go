package wait_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"cluster-install.io/microshift-installer/internal/wait"
)

func TestOutermostVerdictCounts(t *testing.T) {
	for i, c := range []struct {
		err   error
		heals bool
	}{
		{io.EOF, false},
		{wait.Again(io.EOF), true},
		{fmt.Errorf("reading: %w", wait.Pending("no data: %w", io.EOF)), true},
		{wait.Final(wait.Again(io.EOF)), false},
		{wait.Again(wait.Final(io.EOF)), true},
	} {
		if wait.Heals(c.err) != c.heals || !errors.Is(c.err, io.EOF) {
			t.Errorf("case %d: %v should wrap EOF, with Heals %t", i, c.err, c.heals)
		}
	}
	if wait.Again(nil) != nil || wait.Final(nil) != nil {
		t.Error("a verdict made an error of success")
	}
}

func TestForRetriesOnlyWhatCanHeal(t *testing.T) {
	for _, end := range []error{nil, io.EOF} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			err := wait.For(t.Context(), time.Minute, func() error {
				if tries++; tries < 3 {
					return wait.Pending("not yet")
				}
				return end
			})
			if !errors.Is(err, end) || tries != 3 {
				t.Errorf("got %v after %d tries, want %v after 3", err, tries, end)
			}
		})
	}
}

func TestForPollsTwiceASecondThenGivesUpWithTheLastError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		err := wait.For(t.Context(), time.Minute, func() error {
			tries++
			return wait.Pending("try %d", tries)
		})
		if want := fmt.Sprint("gave up after 1m0s: try ", tries); fmt.Sprint(err) != want || wait.Heals(err) {
			t.Errorf("got %v, want a final %q", err, want)
		}
		if tries < 100 || tries > 150 {
			t.Errorf("%d tries in a simulated minute", tries)
		}
	})
}

func TestForCutShortKeepsTheLastRealError(t *testing.T) {
	for realErrors, want := range []string{"out of time", "out of time: port closed"} {
		synctest.Test(t, func(t *testing.T) {
			cause := errors.New("out of time")
			ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, cause)
			defer cancel()
			tries := 0
			err := wait.For(ctx, time.Second, func() error {
				if tries++; tries <= realErrors {
					return wait.Pending("port closed")
				}
				<-ctx.Done()
				return wait.Pending("dialling: %w", ctx.Err())
			})
			if !errors.Is(err, cause) || err.Error() != want || wait.Heals(err) {
				t.Errorf("got %v, want a final %q", err, want)
			}
		})
	}
}
