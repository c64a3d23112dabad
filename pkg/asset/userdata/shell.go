package userdata

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cluster-install.io/microshift-installer/data"
)

// shellScript fills data/node/startup-script.sh with calls of its own functions. It leaves the host key out.
func (c osConfig) shellScript() ([]byte, error) {
	frame, err := data.FS.ReadFile("node/startup-script.sh")
	if err != nil {
		return nil, err
	}
	var keys []byte
	for _, key := range c.user.keys {
		keys = fmt.Appendln(keys, strings.TrimSpace(key))
	}
	steps := []string{"\tadd_user " + shellWord(c.user.name) + " " + hereDocument(keys)}
	for _, f := range c.allFiles() {
		steps = append(steps, fmt.Sprintf("\twrite_file %04o %s %s", f.Mode.Perm(), shellWord(f.Path), hereDocument(f.Content)))
	}
	for _, u := range c.units {
		if u.Enable {
			steps = append(steps, "\tenable_unit "+shellWord(u.Name))
		}
	}
	id := sha256.Sum256([]byte(c.user.installerKey()))
	fill := strings.NewReplacer("@STEPS@", strings.Join(steps, "\n\n"), "@ID@", fmt.Sprintf("%x", id[:8]))
	return []byte(fill.Replace(string(frame))), nil
}

var bareWord = regexp.MustCompile(`^[\w./@-]+$`)

// shellWord writes any bytes but NUL as one word of printable ASCII.
func shellWord(s string) string {
	if bareWord.MatchString(s) {
		return s
	}
	word := []byte("$'")
	for _, b := range []byte(s) {
		if bareWord.Match([]byte{b}) {
			word = append(word, b)
		} else {
			word = fmt.Appendf(word, `\x%02x`, b)
		}
	}
	return string(word) + "'"
}

// hereDocument returns the name of an encoding, and the content in it as a command's input.
func hereDocument(content []byte) string {
	encoding, body := "text", string(content)
	if !isPlainText(body) {
		encoding, body = "base64", ""
		for line := range slices.Chunk(content, 57) {
			body += base64.StdEncoding.EncodeToString(line) + "\n"
		}
	}
	// Only a whole line would end the document, but shellcheck and readers trip over near misses.
	end := "END_OF_FILE"
	for upper := strings.ToUpper(body); strings.Contains(upper, end); {
		end += "_"
	}
	return fmt.Sprintf("%s <<'%s'\n%s%[2]s", encoding, end, body)
}

// isPlainText is true of whole lines that JSON, bash and an editor all leave as they are.
func isPlainText(s string) bool {
	hidden := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	return (s == "" || strings.HasSuffix(s, "\n")) && utf8.ValidString(s) && !strings.ContainsFunc(s, hidden)
}
