package asset

import (
	"context"
	"errors"
)

// MaxStoreSize bounds a store's files together, so that they fit one Kubernetes Secret.
const MaxStoreSize = 1 << 20

// ErrConflict is a Swap that lost to another writer.
var ErrConflict = errors.New("was changed by something else during this run")

// Store keeps a cluster's state and generated files, by slash-separated name.
type Store interface {
	// Read returns a file's content, which is nil only if there is no such file.
	Read(ctx context.Context, name string) ([]byte, error)
	// Swap replaces a file atomically and durably if it still holds old, and otherwise returns
	// ErrConflict. On either side nil stands for no file.
	Swap(ctx context.Context, name string, old, next []byte) error
}
