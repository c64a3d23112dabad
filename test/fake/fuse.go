// Package fake is a store and a small cloud in memory, for tests of the engine and of the create
// and destroy protocols. Its waits use package time, so testing/synctest makes them instant.
package fake

import (
	"errors"
	"sync"
)

// ErrKilled is the answer to whatever a run attempts after its Fuse has blown.
var ErrKilled = errors.New("the process was killed")

// Fuse stands in for SIGKILL: once it blows, nothing that the run does has any effect. Each write
// to the store and each call to the cloud passes it twice, before and after it applies.
// A nil Fuse never blows.
type Fuse struct {
	mu   sync.Mutex
	left int
}

// BlowAfter returns a Fuse that lets so many points pass.
func BlowAfter(points int) *Fuse { return &Fuse{left: points} }

// Blown reports whether the run was killed. If not, it had no more points than the Fuse let pass.
func (f *Fuse) Blown() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.left < 0
}

func (f *Fuse) pass() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.left--; f.left < 0 {
		return ErrKilled
	}
	return nil
}
