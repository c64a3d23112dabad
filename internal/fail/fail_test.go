package fail_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"cluster-install.io/microshift-installer/internal/fail"
)

func TestClassNearestTheCauseWins(t *testing.T) {
	node := fail.As(fail.Node, io.EOF)
	for i, c := range []struct {
		err  error
		want fail.Class
	}{
		{io.EOF, fail.Other},
		{node, fail.Node},
		{fail.As(fail.Infrastructure, fmt.Errorf("install: %w", node)), fail.Node},
		{errors.Join(io.ErrClosedPipe, node, fail.As(fail.Install, io.EOF)), fail.Node},
	} {
		if got := fail.ClassOf(c.err); got != c.want || !errors.Is(c.err, io.EOF) {
			t.Errorf("case %d: %v has class %d, want %d and to wrap EOF", i, c.err, got, c.want)
		}
	}
}

func TestSuccessHasNoClass(t *testing.T) {
	if err := fail.As(fail.Config, nil); err != nil || fail.ClassOf(nil) != fail.Other {
		t.Errorf("got %#v", err)
	}
}
