package asset

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
)

// File is a file that an asset generates.
type File struct {
	Name    string
	Content []byte
	// Credential files go with the cluster, edited or not.
	Credential bool
}

// Digest fingerprints content, secret or not, in a form that the state may hold.
func (s *Step) Digest(content []byte) string { return s.run.ledger.digest(content) }

// Read returns a file of the store, or nil if there is none.
func (s *Step) Read(ctx context.Context, name string) ([]byte, error) {
	return s.run.ledger.read(ctx, name)
}

// Offer stores a generated file unless the user has edited it, and returns the content that stands.
// An edit of a file that would now be generated differently is an error, since either choice would
// lose something. During Plan nothing is written.
func (s *Step) Offer(ctx context.Context, f File) ([]byte, error) {
	current, err := s.Read(ctx, f.Name)
	if err != nil {
		return nil, err
	}
	ours := s.State().Files[f.Name].Digests
	switch {
	case current == nil, bytes.Equal(current, f.Content), slices.Contains(ours, s.Digest(current)):
		return f.Content, s.replace(ctx, f, current)
	case slices.Equal(ours, []string{s.Digest(f.Content)}):
		// With two digests a replacement was cut short, and the edit may be of the older content.
		return current, nil
	case len(ours) == 0:
		return nil, fmt.Errorf("%s was not generated for this cluster, and is not overwritten; move it away and run again", f.Name)
	default:
		return nil, fmt.Errorf("%s has been edited, and what it is generated from has changed too; "+
			"move it away, run again, and repeat the edit in the new file", f.Name)
	}
}

// Ensure returns a credential file, which is generated only if it does not exist.
func (s *Step) Ensure(ctx context.Context, name string, generate func() ([]byte, error)) ([]byte, error) {
	current, err := s.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	f := File{Name: name, Content: current, Credential: true}
	if current == nil {
		if f.Content, err = generate(); err != nil {
			return nil, err
		}
	}
	return f.Content, s.replace(ctx, f, current)
}

// replace owns up to both contents before it writes, so that a kill at any point looks like no edit.
func (s *Step) replace(ctx context.Context, f File, current []byte) error {
	if s.Planning() {
		return nil
	}
	own := func(digests ...string) error {
		return s.Update(ctx, func(state *State) {
			state.Files[f.Name] = FileRecord{Digests: digests, Credential: f.Credential}
		})
	}
	next := s.Digest(f.Content)
	if current != nil && bytes.Equal(current, f.Content) {
		return own(next)
	}
	digests := []string{next}
	if current != nil {
		digests = append(digests, s.Digest(current))
	}
	if err := own(digests...); err != nil {
		return err
	}
	if err := s.run.ledger.write(ctx, f.Name, current, f.Content); err != nil {
		return err
	}
	return own(next)
}

// Bury turns the state into a tombstone and removes credentials and unedited files.
// It returns the edited files that it left, and is safe to repeat.
func (l *Ledger) Bury(ctx context.Context) (edited []string, err error) {
	if err := l.Update(ctx, func(s *State) {
		s.Version, s.Phase, s.Resources, s.Intents = stateVersion, PhaseDestroyed, []Resource{}, nil
	}); err != nil {
		return nil, err
	}
	remove := func(name string, record FileRecord) error {
		current, err := l.read(ctx, name)
		if err != nil {
			return err
		}
		if current != nil && !record.Credential && !slices.Contains(record.Digests, l.digest(current)) {
			edited = append(edited, name)
			return nil
		}
		return l.write(ctx, name, current, nil)
	}
	files := l.State().Files
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := remove(name, files[name]); err != nil {
			return nil, err
		}
	}
	if err := remove(digestKeyFile, FileRecord{Credential: true}); err != nil {
		return nil, err
	}
	l.mu.Lock()
	l.key, l.keyStored = []byte(rand.Text()), false
	l.mu.Unlock()
	return edited, l.Update(ctx, func(s *State) { s.Files = nil })
}

// Restart replaces a tombstone with an empty state.
func (l *Ledger) Restart(ctx context.Context) error {
	if _, err := l.Bury(ctx); err != nil {
		return err
	}
	return l.Update(ctx, func(s *State) { *s = State{Version: stateVersion}.clone() })
}
