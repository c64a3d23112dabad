package fake

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"sync"

	"cluster-install.io/microshift-installer/pkg/asset"
)

// Store is an asset.Store in memory. The zero value is empty.
type Store struct {
	// Fuse may be changed between runs.
	Fuse *Fuse

	mu    sync.Mutex
	files map[string]string
	swaps int
}

var _ asset.Store = (*Store)(nil)

// Read implements asset.Store.
func (s *Store) Read(_ context.Context, name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read(name), nil
}

// Swap implements asset.Store. Like a store behind an API, it refuses a context that has ended.
func (s *Store) Swap(ctx context.Context, name string, old, next []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.Fuse.pass(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if current := s.read(name); (current == nil) != (old == nil) || !bytes.Equal(current, old) {
		return fmt.Errorf("%s %w", name, asset.ErrConflict)
	}
	s.swaps++
	if delete(s.files, name); next != nil {
		s.put(name, string(next))
	}
	return s.Fuse.pass()
}

// Put writes a file as the user would.
func (s *Store) Put(name, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(name, content)
}

// Files returns a copy of the contents, by name.
func (s *Store) Files() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.files)
}

// Swaps counts those that took effect.
func (s *Store) Swaps() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.swaps
}

func (s *Store) read(name string) []byte {
	if content, ok := s.files[name]; ok {
		return append([]byte{}, content...)
	}
	return nil
}

func (s *Store) put(name, content string) {
	if s.files == nil {
		s.files = map[string]string{}
	}
	s.files[name] = content
}
