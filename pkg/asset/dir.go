package asset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/moby/sys/atomicwriter"
)

// Dir is a Store in a directory. Its files are private to the user. Writers hold its Lock.
type Dir string

var _ Store = Dir("")

func (d Dir) path(name string) (string, error) {
	// Names also come from the state file, and Bury removes them.
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q is not a name inside the asset directory", name)
	}
	return filepath.Join(string(d), local), nil
}

// Read implements Store.
func (d Dir) Read(_ context.Context, name string) ([]byte, error) {
	file, err := d.path(name)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, MaxStoreSize+1))
	if err == nil && len(content) > MaxStoreSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", file, MaxStoreSize)
	}
	return content, err
}

// Swap implements Store.
func (d Dir) Swap(ctx context.Context, name string, old, next []byte) error {
	current, err := d.Read(ctx, name)
	if err != nil {
		return err
	}
	file, err := d.path(name)
	if err != nil {
		return err
	}
	if (current == nil) != (old == nil) || !bytes.Equal(current, old) {
		return fmt.Errorf("%s %w", file, ErrConflict)
	}
	if err := removeTemporaries(file); err != nil {
		return err
	}
	if next == nil {
		return d.remove(name, file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(file, next, 0o600); err != nil {
		return fmt.Errorf("writing %s: %w", file, err)
	}
	return syncDir(filepath.Dir(file))
}

func (d Dir) remove(name, file string) error {
	err := os.Remove(file)
	if err == nil {
		// A key that came back after a power cut would pass to the next cluster.
		err = syncDir(filepath.Dir(file))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		// This fails, as it should, while the folder holds anything.
		_ = os.Remove(filepath.Join(string(d), filepath.FromSlash(folder)))
	}
	return nil
}

// removeTemporaries clears what a killed write of this file left, which may hold a key.
func removeTemporaries(file string) error {
	folder := filepath.Dir(file)
	leftovers, err := fs.Glob(os.DirFS(folder), ".tmp-"+filepath.Base(file)+"[0-9]*")
	for _, name := range leftovers {
		err = errors.Join(err, os.Remove(filepath.Join(folder, name)))
	}
	return err
}

// syncDir makes a rename or a removal survive a power cut. Windows cannot sync a directory.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
