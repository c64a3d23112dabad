package questionnaire

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"charm.land/huh/v2"
	"golang.org/x/crypto/ssh"
)

// publicKey is a key in ~/.ssh.
type publicKey struct {
	file, line, kind string
}

// findKeys reads ~/.ssh/*.pub. It skips what it cannot use: the user did not ask for these files.
func findKeys(home string) []publicKey {
	if home == "" {
		return nil
	}
	dir := filepath.Join(home, ".ssh")
	entries, _ := os.ReadDir(dir)
	var keys []publicKey
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err != nil || filepath.Ext(path) != ".pub" || !info.Mode().IsRegular() || info.Size() > 64<<10 {
			continue
		}
		raw, _ := os.ReadFile(path)
		key, comment, _, _, err := ssh.ParseAuthorizedKey(raw)
		if _, isCertificate := key.(*ssh.Certificate); err != nil || isCertificate {
			continue
		}
		line := string(bytes.TrimSpace(ssh.MarshalAuthorizedKey(key))) + " " + strings.ToValidUTF8(comment, "")
		keys = append(keys, publicKey{file: entry.Name(), line: strings.TrimSpace(line), kind: key.Type()})
	}
	return keys
}

// chooseKeys starts with the first key chosen, so that Enter alone gives a node that the user can log in to.
func chooseKeys(chosen *[]publicKey, keys []publicKey) huh.Field {
	*chosen = []publicKey{keys[0]}
	var options []huh.Option[publicKey]
	for _, key := range keys {
		options = append(options, huh.NewOption(key.file+"  "+key.kind, key))
	}
	return huh.NewMultiSelect[publicKey]().Title("SSH keys that may log in").Description("Found in ~/.ssh. Space turns one on or off.").
		Options(options...).Value(chosen).Height(min(len(keys)+2, formHeight-2))
}
