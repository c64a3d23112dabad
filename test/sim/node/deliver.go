package node

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"strings"
)

var attemptID = regexp.MustCompile(`^[a-z0-9]{1,32}$`)

// Delivery is an archive that the node accepted.
type Delivery struct {
	Attempt string
	// Files are by absolute path. They include the credentials that the node removes after use.
	Files map[string][]byte
}

func (n *Node) deliver(archive []byte, oneTimeKey bool) outcome {
	files, err := unpack(archive)
	for path, content := range files {
		// A secret that crossed the wire is exposed whether or not the archive is any good.
		n.exposed = n.exposed || oneTimeKey && strings.HasPrefix(path, secrets) && len(content) > 0
	}
	if err != nil {
		return failure(2, "deliver: %v", err)
	}
	if !n.installed {
		return failure(5, "Unit %s.service not found.", unitName)
	}
	maps.Copy(n.files, files)
	n.deliveries = append(n.deliveries, Delivery{string(files[attemptPath]), files})
	n.startProgram()
	return outcome{}
}

// unpack returns what it could read along with any error.
func unpack(archive []byte) (map[string][]byte, error) {
	files, last := map[string][]byte{}, ""
	for r := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return files, err
		}
		if header.Typeflag != tar.TypeReg || !fs.ValidPath(header.Name) {
			return files, fmt.Errorf("%s is not a regular file with a relative name", header.Name)
		}
		last = "/" + header.Name
		if files[last], err = io.ReadAll(r); err != nil {
			return files, err
		}
	}
	// An archive that is cut between two entries reads as whole. Only its last entry tells.
	if last != attemptPath {
		return files, errors.New("the archive does not end with the attempt")
	}
	if !attemptID.Match(files[attemptPath]) {
		return files, fmt.Errorf("%q is not an attempt id", files[attemptPath])
	}
	return files, nil
}
