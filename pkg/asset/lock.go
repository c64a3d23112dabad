package asset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = ".microshift_install.lock"
	// The holder's name has its own file, because Windows lets nobody read a locked one.
	holderFile = ".microshift_install.holder"
)

// LockedError is a directory that another process is writing.
type LockedError struct {
	Dir, Holder string
}

func (e *LockedError) Error() string {
	return fmt.Sprintf("%s is in use by %s; wait for it to end, or stop it", e.Dir, e.Holder)
}

// Lock makes this process the directory's one writer, waiting up to patience for another to end.
// The operating system releases the lock if the process dies. Others are told of the holder.
func (d Dir) Lock(ctx context.Context, holder string, patience time.Duration) (unlock func(), err error) {
	lock := flock.New(filepath.Join(string(d), lockFile))
	holderPath := filepath.Join(string(d), holderFile)

	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if locked, err = lock.TryLockContext(waiting, 100*time.Millisecond); waiting.Err() != nil {
			err = context.Cause(ctx)
		}
	}
	switch {
	case err != nil && !locked:
		return nil, fmt.Errorf("locking %s: %w", d, err)
	case !locked:
		other, _ := os.ReadFile(holderPath)
		if len(other) == 0 {
			other = []byte("another microshift-installer")
		}
		return nil, &LockedError{Dir: string(d), Holder: string(other)}
	}
	// The name is a courtesy: a full disk must not keep a destroy from running.
	_ = os.WriteFile(holderPath, []byte(holder), 0o600)
	return func() {
		_ = os.Remove(holderPath)
		_ = lock.Unlock()
	}, nil
}
