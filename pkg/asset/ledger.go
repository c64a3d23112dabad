package asset

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sync"
)

// digestKeyFile keys the digests in the state, so that the state alone confirms no guess at a secret.
const digestKeyFile = "auth/digest.key"

// Ledger is the state of one Store, shared by the assets of a run.
type Ledger struct {
	store Store

	mu        sync.Mutex
	state     State
	stored    []byte
	key       []byte
	keyStored bool
	sizes     map[string]int
}

// Open reads a store's state. A store without one is an empty cluster.
func Open(ctx context.Context, store Store) (*Ledger, error) {
	l := &Ledger{store: store, state: State{Version: stateVersion}, sizes: map[string]int{}}
	var err error
	if l.stored, err = store.Read(ctx, StateFile); err != nil {
		return nil, err
	}
	if l.stored != nil {
		if l.state, err = decodeState(l.stored); err != nil {
			return nil, err
		}
	}
	if l.key, err = store.Read(ctx, digestKeyFile); err != nil {
		return nil, err
	}
	if l.keyStored = l.key != nil; !l.keyStored {
		l.key = []byte(rand.Text())
	}
	l.sizes[StateFile], l.sizes[digestKeyFile] = len(l.stored), len(l.key)
	for name := range l.state.Files {
		// Only its size is wanted here. Whatever needs the file will report that it cannot be read.
		_, _ = l.read(ctx, name)
	}
	return l, nil
}

// Exists reports whether the store holds a state.
func (l *Ledger) Exists() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stored != nil
}

// State returns a copy of the current state.
func (l *Ledger) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.clone()
}

// Update commits a change, or leaves the state as it was. It outlives ctx, because what an
// interrupted call did must still be recorded.
func (l *Ledger) Update(ctx context.Context, change func(*State)) error {
	ctx = context.WithoutCancel(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	next := l.state.clone()
	change(&next)
	raw, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	if raw = append(raw, '\n'); bytes.Equal(raw, l.stored) {
		return nil
	}
	if !l.keyStored && next.Phase == "" {
		if err := l.swap(ctx, digestKeyFile, nil, l.key); err != nil {
			return err
		}
		l.keyStored = true
	}
	// A file that the user has enlarged must not stand in a destroy's way.
	if next.Phase == "" {
		if err := l.fits(StateFile, raw); err != nil {
			return err
		}
	}
	if err := l.swap(ctx, StateFile, l.stored, raw); err != nil {
		return err
	}
	l.state, l.stored = next, raw
	return nil
}

// fits needs l.mu held. What does not grow always fits.
func (l *Ledger) fits(name string, next []byte) error {
	total := len(next)
	for other, size := range l.sizes {
		if other != name {
			total += size
		}
	}
	if total > MaxStoreSize && len(next) > l.sizes[name] {
		return fmt.Errorf("writing %s would take the cluster's files past their limit of %d bytes", name, MaxStoreSize)
	}
	return nil
}

// swap needs l.mu held.
func (l *Ledger) swap(ctx context.Context, name string, old, next []byte) error {
	if err := l.store.Swap(ctx, name, old, next); err != nil {
		return err
	}
	l.sizes[name] = len(next)
	return nil
}

func (l *Ledger) read(ctx context.Context, name string) ([]byte, error) {
	content, err := l.store.Read(ctx, name)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sizes[name] = len(content)
	return content, err
}

func (l *Ledger) write(ctx context.Context, name string, old, next []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.fits(name, next); err != nil {
		return err
	}
	return l.swap(context.WithoutCancel(ctx), name, old, next)
}

func (l *Ledger) digest(content []byte) string {
	l.mu.Lock()
	mac := hmac.New(sha256.New, l.key)
	l.mu.Unlock()
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
