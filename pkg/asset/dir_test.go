package asset_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/fake"
)

// The fake is held to the same contract, since the other tests rest on it.
func TestSwapComparesFirst(t *testing.T) {
	one, two, blank := []byte("one"), []byte("two"), []byte{}
	for _, store := range []asset.Store{asset.Dir(t.TempDir()), &fake.Store{}} {
		var want []byte
		for i, step := range []struct {
			old, next []byte
			err       error
		}{
			{nil, nil, nil},
			{blank, one, asset.ErrConflict},
			{nil, one, nil},
			{nil, two, asset.ErrConflict},
			{two, nil, asset.ErrConflict},
			{one, blank, nil},
			{nil, two, asset.ErrConflict},
			{blank, nil, nil},
		} {
			if err := store.Swap(t.Context(), "a/b/file", step.old, step.next); !errors.Is(err, step.err) {
				t.Fatalf("%T, step %d: got %v, want %v", store, i, err, step.err)
			} else if err == nil {
				want = step.next
			}
			if got, err := store.Read(t.Context(), "a/b/file"); err != nil || string(got) != string(want) || (got == nil) != (want == nil) {
				t.Fatalf("%T, step %d: read %#v, %v, want %#v", store, i, got, err, want)
			}
		}
	}
}

func TestDirKeepsFilesPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "loose"), []byte("old"), 0o644))
	must(t, asset.Dir(dir).Swap(t.Context(), "loose", []byte("old"), []byte("secret")))
	must(t, asset.Dir(dir).Swap(t.Context(), "auth/key", nil, []byte("secret")))
	for name, want := range map[string]fs.FileMode{"loose": 0o600, "auth": 0o700, "auth/key": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}
}

func TestRemovalTakesHalfWrittenCopiesAndEmptyFolders(t *testing.T) {
	dir := t.TempDir()
	must(t, asset.Dir(dir).Swap(t.Context(), "auth/keys/login", nil, []byte("key")))
	must(t, os.WriteFile(filepath.Join(dir, "auth/keys/.tmp-login123456"), []byte("ke"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "auth/notes"), nil, 0o600))
	must(t, asset.Dir(dir).Swap(t.Context(), "auth/keys/login", []byte("key"), nil))
	if left, err := os.ReadDir(filepath.Join(dir, "auth")); err != nil || len(left) != 1 || left[0].Name() != "notes" {
		t.Errorf("left %v, %v, want only the user's notes", left, err)
	}
}

func TestNamesCannotLeaveTheDirectory(t *testing.T) {
	root := t.TempDir()
	dir, outside := filepath.Join(root, "cluster"), filepath.Join(root, "outside")
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(outside, []byte("kept"), 0o600))
	for _, name := range []string{"../outside", "auth/../../outside", outside, ""} {
		wantError(t, asset.Dir(dir).Swap(t.Context(), name, []byte("kept"), []byte("lost")), "not a name inside")

		state := fmt.Sprintf(`{"version": 1, "resources": [], "files": {%q: {"credential": true}}}`, name)
		must(t, os.WriteFile(filepath.Join(dir, asset.StateFile), []byte(state), 0o600))
		_, err := open(t, asset.Dir(dir)).Bury(t.Context())
		wantError(t, err, "not a name inside")
	}
	if got, err := os.ReadFile(outside); string(got) != "kept" {
		t.Errorf("the file outside holds %q, %v", got, err)
	}
}

func TestDirRefusesAnOversizedFile(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, asset.StateFile), make([]byte, asset.MaxStoreSize+1), 0o600))
	_, err := asset.Open(t.Context(), asset.Dir(dir))
	wantError(t, err, "larger than the limit")
}
