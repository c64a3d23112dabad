package asset

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

// Error is the failure of one asset. Plan and Apply join one for each root cause.
type Error struct {
	Asset string
	Err   error
}

func (e *Error) Error() string { return e.Asset + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Plan asks every Planner what it would do, and writes nothing. All start at once, so that their
// reads overlap, and a failure stops only those that read the failed asset: one run names every problem.
func (g *Graph) Plan(ctx context.Context, ledger *Ledger, observe Observer) ([]Change, error) {
	r := g.newRun(Planning, ledger, observe)
	r.each(func(t *task) {
		if planner, ok := t.asset.(Planner); ok {
			r.perform(ctx, t, func(ctx context.Context, s *Step) (err error) {
				t.change, err = planner.Plan(ctx, s)
				return err
			})
		} else {
			t.ok = true
		}
	})
	var changes []Change
	for _, t := range r.tasks {
		if t.ok && t.change.Action != "" {
			t.change.Asset = t.asset.Name()
			changes = append(changes, t.change)
		}
	}
	return changes, r.err(ctx)
}

// Apply generates each asset the moment its own parents have finished. After a failure it starts
// nothing new, cancels the context of those running, and waits for them to record what they did.
func (g *Graph) Apply(ctx context.Context, ledger *Ledger, observe Observer) error {
	r := g.newRun(Applying, ledger, observe)
	running, stop := context.WithCancel(ctx)
	defer stop()
	r.failed = stop
	r.each(func(t *task) {
		for _, parent := range t.asset.Dependencies() {
			if !r.byAsset[parent].wait() {
				return
			}
		}
		if running.Err() == nil {
			r.perform(running, t, t.asset.Generate)
		}
	})
	return r.err(ctx)
}

// run is one pass over a graph.
type run struct {
	pass    Pass
	ledger  *Ledger
	observe Observer
	tasks   []*task
	byAsset map[Asset]*task
	failed  func()
}

// task is one asset's share of a run. Others read it only after done is closed.
type task struct {
	asset  Asset
	done   chan struct{}
	ok     bool
	cause  error
	change Change
}

func (t *task) wait() bool {
	<-t.done
	return t.ok
}

func (g *Graph) newRun(pass Pass, ledger *Ledger, observe Observer) *run {
	r := &run{pass: pass, ledger: ledger, observe: observe.Serial(), byAsset: map[Asset]*task{}, failed: func() {}}
	for _, a := range g.order {
		t := &task{asset: a, done: make(chan struct{})}
		r.tasks, r.byAsset[a] = append(r.tasks, t), t
	}
	return r
}

func (r *run) each(work func(*task)) {
	var wg sync.WaitGroup
	for _, t := range r.tasks {
		wg.Go(func() {
			defer close(t.done)
			work(t)
		})
	}
	wg.Wait()
}

func (r *run) perform(ctx context.Context, t *task, work func(context.Context, *Step) error) {
	stepCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &Step{run: r, asset: t.asset, began: time.Now(), cancel: cancel}
	s.emit(Started, "")

	err := guard(func() error { return work(stepCtx, s) })
	if spoiled := s.Err(); spoiled != nil {
		err = spoiled
	}
	switch {
	case err == nil:
		t.ok = true
		s.emit(Finished, s.progress)
	case errors.Is(err, errParentFailed), cancelled(ctx, err):
		s.emit(Stopped, "")
	default:
		t.cause = err
		r.failed()
		s.emit(Failed, err.Error())
	}
}

// cancelled reports whether err only echoes a cancellation. A passed deadline is a real failure:
// the error says what was still being waited for.
func cancelled(ctx context.Context, err error) bool {
	return errors.Is(ctx.Err(), context.Canceled) && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx)))
}

// guard keeps one asset's panic from abandoning the calls that others have in flight.
func guard(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v\n%s", p, debug.Stack())
		}
	}()
	return work()
}

// err joins the root causes. Assets that failed in the same words share one.
func (r *run) err(ctx context.Context) error {
	var causes []error
	said := map[string]bool{}
	complete := true
	for _, t := range r.tasks {
		complete = complete && t.ok
		if t.cause != nil && !said[t.cause.Error()] {
			said[t.cause.Error()] = true
			causes = append(causes, &Error{Asset: t.asset.Name(), Err: t.cause})
		}
	}
	if len(causes) == 0 && !complete {
		return context.Cause(ctx)
	}
	return errors.Join(causes...)
}
