package node

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// stepWithInput matches the two calls that the startup script gives a here-document.
var stepWithInput = regexp.MustCompile(`^\s*(add_user|write_file [0-7]+) (\S+) (text|base64) <<'(\w+)'$`)

// scripted is true of an image without cloud-init, whose host key is its own from the start.
func (n *Node) scripted() bool { return len(n.hardware.StartupScript) > 0 }

// startupScript reads what the script's set_up would do, and passes over any other command.
func (n *Node) startupScript(script string) error {
	_, body, found := strings.Cut(script, "\nset_up() {\n")
	if !strings.HasPrefix(script, "#!") || !found {
		return errors.New("the startup script has no #! line or no set_up")
	}
	var user login
	var started, called bool
	for lines := strings.Split(body, "\n"); len(lines) > 0; lines = lines[1:] {
		started = started || strings.TrimSpace(lines[0]) == "enable_unit "+unitName+".service"
		called = called || strings.HasPrefix(lines[0], "set_up_once ")
		step := stepWithInput.FindStringSubmatch(lines[0])
		if step == nil {
			continue
		}
		name, end := unquote(step[2]), slices.Index(lines, step[4])
		if end < 0 {
			return fmt.Errorf("the here-document of %s never ends", name)
		}
		content, err := hereDocument(step[3], lines[1:end])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if step[1] != "add_user" {
			n.files[name] = content
		} else if user.user == "" {
			user = login{user: name, keys: authorizedKeys(strings.Split(string(content), "\n")), sudo: true}
		}
		lines = lines[end:]
	}
	if !called {
		return errors.New("the startup script never calls set_up_once")
	}
	n.login = user
	return n.install(started)
}

func hereDocument(encoding string, lines []string) ([]byte, error) {
	if encoding == "base64" {
		return base64.StdEncoding.DecodeString(strings.Join(lines, ""))
	}
	return []byte(strings.Join(slices.Concat(lines, []string{""}), "\n")), nil
}

// unquote undoes $'...', in which the installer writes only \xNN escapes.
func unquote(word string) string {
	bare := strings.Trim(strings.TrimPrefix(word, "$"), `'"`)
	if text, err := strconv.Unquote(`"` + bare + `"`); err == nil {
		return text
	}
	return bare
}
