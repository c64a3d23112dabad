package node

import (
	"context"
	"slices"
	"sync"
)

// Hold keeps a node in a stage, with state=running, until it is released. A skipped stage is not held.
type Hold struct {
	stage             string
	reached, released chan struct{}
	reach, release    sync.Once
}

// Reached is closed once a node is in the stage.
func (h *Hold) Reached() <-chan struct{} { return h.reached }

// Release lets nodes pass from now on. It may be called more than once.
func (h *Hold) Release() { h.release.Do(func() { close(h.released) }) }

// Holds is a set of holds. The zero value is empty.
type Holds struct {
	mu  sync.Mutex
	all []*Hold
}

// Add panics on an unknown stage, which would otherwise leave a test waiting for ever.
func (hs *Holds) Add(stage string) *Hold {
	if !slices.Contains(Stages(), stage) {
		panic("the node has no stage " + stage)
	}
	h := &Hold{stage: stage, reached: make(chan struct{}), released: make(chan struct{})}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	hs.all = append(hs.all, h)
	return h
}

func (hs *Holds) wait(ctx context.Context, stage string) {
	hs.mu.Lock()
	all := slices.Clone(hs.all)
	hs.mu.Unlock()
	for _, h := range all {
		if h.stage != stage || ctx.Err() != nil {
			continue
		}
		h.reach.Do(func() { close(h.reached) })
		select {
		case <-h.released:
		case <-ctx.Done():
		}
	}
}
