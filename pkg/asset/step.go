package asset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

var (
	errParentFailed = errors.New("a dependency failed")
	errReadOnly     = errors.New("a plan may not write")
)

// Step is an asset's door to its parents, the store and the event stream during one pass.
type Step struct {
	run    *run
	asset  Asset
	began  time.Time
	cancel context.CancelFunc

	mu       sync.Mutex
	spoiled  error
	progress string
}

// Planning reports whether this is the pass that only reads.
func (s *Step) Planning() bool { return s.run.pass == Planning }

// Err reports whether a call of Get has spoiled the step.
func (s *Step) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spoiled
}

func (s *Step) await(parent Asset) bool {
	var problem error
	switch {
	case !slices.Contains(s.asset.Dependencies(), parent):
		problem = fmt.Errorf("reads %q without declaring it as a dependency", parent.Name())
	case !s.run.byAsset[parent].wait():
		problem = errParentFailed
	default:
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spoiled == nil {
		s.spoiled = problem
	}
	s.cancel()
	return false
}

// Report says what the asset is doing, or has done. A repeat of the last report is dropped.
func (s *Step) Report(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	s.mu.Lock()
	repeat := message == s.progress
	s.progress = message
	s.mu.Unlock()
	if !repeat {
		s.emit(Progress, message)
	}
}

// Warn tells the user of something that does not stop the run.
func (s *Step) Warn(format string, args ...any) { s.emit(Warning, fmt.Sprintf(format, args...)) }

// Debug leaves a line for the log.
func (s *Step) Debug(format string, args ...any) { s.emit(Debug, fmt.Sprintf(format, args...)) }

func (s *Step) emit(kind EventKind, message string) {
	s.run.observe.Emit(Event{Pass: s.run.pass, Kind: kind, Asset: s.asset.Name(), Message: message, Elapsed: time.Since(s.began)})
}

// State returns a copy of the current state.
func (s *Step) State() State { return s.run.ledger.State() }

// Update commits a change to the state, as Ledger.Update does.
func (s *Step) Update(ctx context.Context, change func(*State)) error {
	if err := s.writable(); err != nil {
		return err
	}
	return s.run.ledger.Update(ctx, change)
}

// Load reads what this asset last saved, and reports whether there was anything.
func (s *Step) Load(record any) (bool, error) { return s.State().Load(s.asset.Name(), record) }

// Save commits this asset's record. It must hold no secret.
func (s *Step) Save(ctx context.Context, record any) error {
	raw, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return s.Update(ctx, func(state *State) { state.Assets[s.asset.Name()] = raw })
}

func (s *Step) writable() error {
	if s.Planning() {
		return errReadOnly
	}
	return s.Err()
}
