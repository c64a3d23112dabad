package node

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// AttemptPath is the file whose arrival sets the node program going.
const AttemptPath = "/etc/microshift-installer/attempt"

// bootAttempt is what the node calls its run before any delivery.
const bootAttempt = "boot"

var attemptSyntax = regexp.MustCompile(`^[a-z0-9]{1,32}$`)

// File is a regular file on the node, owned by root.
type File struct {
	// Path is absolute.
	Path    string
	Mode    fs.FileMode
	Content []byte
}

// Deliver puts files on the node and has the node program run the attempt, without waiting for it.
// An attempt's result is final, so trying again takes a new id.
func (c Client) Deliver(ctx context.Context, attempt string, files []File) error {
	if !attemptSyntax.MatchString(attempt) || attempt == bootAttempt {
		return fmt.Errorf("%q cannot name an attempt", attempt)
	}
	archive, err := pack(slices.Concat(files, []File{{Path: AttemptPath, Mode: 0o600, Content: []byte(attempt)}}))
	if err == nil {
		_, err = c.ask(ctx, bytes.NewReader(archive), "deliver")
	}
	if err != nil {
		return fmt.Errorf("sending files to the node: %w", err)
	}
	return nil
}

func pack(files []File) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	seen := map[string]bool{}
	for _, f := range files {
		name, absolute := strings.CutPrefix(f.Path, "/")
		if !absolute || name == "." || !fs.ValidPath(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return nil, fmt.Errorf("%q is not a plain absolute path", f.Path)
		}
		if seen[name] {
			return nil, fmt.Errorf("%s is listed twice", f.Path)
		}
		seen[name] = true
		header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(f.Mode.Perm()), Size: int64(len(f.Content))}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.Content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
