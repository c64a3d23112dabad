package installer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"cluster-install.io/microshift-installer/pkg/asset"
)

// timings holds the event that ended each asset of an Apply.
type timings map[string]asset.Event

func (t timings) watch(next asset.Observer) asset.Observer {
	return func(e asset.Event) {
		if e.Kind == asset.Finished || e.Kind == asset.Failed || e.Kind == asset.Stopped {
			t[e.Asset] = e
		}
		if next != nil {
			next(e)
		}
	}
}

// log leaves each asset's time and the critical path: the last asset to end, and the parents that each waited for longest.
func (t timings) log(graph *asset.Graph, observe asset.Observer) {
	var all, path []string
	for _, a := range graph.Assets() {
		if _, ran := t[a.Name()]; ran {
			all = append(all, t.spell(a))
		}
	}
	for a := t.latest(graph.Assets()); a != nil; a = t.latest(a.Dependencies()) {
		path = append(path, t.spell(a))
	}
	slices.Reverse(path)
	observe.Emit(asset.Event{Kind: asset.Debug, Asset: "timing", Message: "assets: " + strings.Join(all, ", ")})
	observe.Emit(asset.Event{Kind: asset.Debug, Asset: "timing", Message: "critical path: " + strings.Join(path, " > ")})
}

func (t timings) spell(a asset.Asset) string {
	return fmt.Sprintf("%s %s", a.Name(), t[a.Name()].Elapsed.Round(time.Millisecond))
}

func (t timings) latest(assets []asset.Asset) (last asset.Asset) {
	var at time.Time
	for _, a := range assets {
		if ended := t[a.Name()].Time; ended.After(at) {
			last, at = a, ended
		}
	}
	return last
}
