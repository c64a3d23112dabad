// Package asset is the engine: a graph of assets, the resolver that plans and applies it, and the
// store that lets a later run resume. It knows no cloud and no MicroShift.
package asset

import "context"

// Asset is one artifact of an install. It holds its own output, so a graph serves one run.
type Asset interface {
	// Name is stable across releases: it is the asset's key in the state.
	Name() string
	// Dependencies are the assets whose outputs this one may read.
	Dependencies() []Asset
	// Generate makes the artifact, or takes up the one that an earlier run made.
	Generate(context.Context, *Step) error
}

// Planner is an Asset that can tell, by reading alone, what Generate would do.
type Planner interface {
	// Plan sets as much of the output as is known before anything is created.
	Plan(context.Context, *Step) (Change, error)
}

// Change is what applying one asset would do.
type Change struct {
	Asset   string   `json:"asset"`
	Action  Action   `json:"action"`
	Details []string `json:"details,omitempty"`
}

// Action is the sort of a Change.
type Action string

// The actions.
const (
	Keep   Action = "keep"
	Create Action = "create"
	Update Action = "update"
)

// Of is an Asset whose output is a T. Embed Base[T] to be one.
type Of[T any] interface {
	Asset
	output() T
}

// Base holds an asset's name, dependencies and output.
type Base[T any] struct {
	name  string
	needs []Asset
	value T
}

// NewBase declares an asset.
func NewBase[T any](name string, needs ...Asset) Base[T] {
	return Base[T]{name: name, needs: needs}
}

// Name implements Asset.
func (b *Base[T]) Name() string { return b.name }

// Dependencies implements Asset.
func (b *Base[T]) Dependencies() []Asset { return b.needs }

// Set publishes the output. Call it from Plan or Generate.
func (b *Base[T]) Set(value T) { b.value = value }

func (b *Base[T]) output() T { return b.value } //nolint:unused // Get and Output call it through Of.

// Get returns a parent's output. During Plan it first waits for that parent's plan.
//
// If the parent is not a declared dependency, or its plan failed, Get returns the zero value and
// spoils the step: its context is cancelled, Err reports why, and it can record nothing more.
func Get[T any](s *Step, parent Of[T]) T {
	if !s.await(parent) {
		var zero T
		return zero
	}
	return parent.output()
}

// Output returns an asset's output once the run is over.
func Output[T any](a Of[T]) T { return a.output() }
