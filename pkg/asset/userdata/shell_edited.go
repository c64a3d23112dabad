package userdata

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// shellCommand is a line of a script that is not a comment, with its here-document if it has one.
type shellCommand struct {
	line  int
	words []string
	input string
}

type shellCommands []shellCommand

// reviewShell reads the script without running it, so it knows our own calls only in the form that we write them.
func reviewShell(doc []byte, want osConfig) (changed []string, err error) {
	if err := checkScriptText(doc); err != nil {
		return nil, err
	}
	script, err := readCommands(string(doc))
	if err != nil {
		return nil, err
	}
	problems := []error{script.checkFrame()}
	if first, _, _ := bytes.Cut(doc, []byte("\n")); !bashHeader.Match(first) {
		problems = append(problems, errors.New("line 1: must be #!/bin/bash"))
	}
	steps := script.steps()
	problems = append(problems, steps.checkUser(want.user))
	for _, f := range want.allFiles() {
		c, _ := steps.last("write_file", "", shellWord(f.Path), "")
		content, err := c.content()
		if err == nil && len(content) == 0 {
			err = fmt.Errorf("set_up: write_file of %s is missing or empty; the node needs it to install MicroShift", f.Path)
		}
		if err != nil {
			problems = append(problems, err)
			continue
		}
		mode, err := strconv.ParseUint(c.words[1], 8, 9)
		if err != nil {
			problems = append(problems, fmt.Errorf("line %d: the mode must be octal, such as 0644", c.line))
		}
		if !bytes.Equal(content, f.Content) || mode != uint64(f.Mode.Perm()) {
			changed = append(changed, f.Path)
		}
	}
	for _, u := range want.units {
		if _, found := steps.last("enable_unit", shellWord(u.Name)); u.Enable && !found {
			problems = append(problems, fmt.Errorf("set_up: enable_unit %s is missing, so nothing starts it", u.Name))
		}
	}
	return changed, errors.Join(problems...)
}

// checkScriptText names what an editor may have done unseen.
func checkScriptText(doc []byte) error {
	if bytes.HasPrefix(doc, []byte("\uFEFF")) {
		return errors.New("line 1: starts with a byte order mark (BOM), which hides #!/bin/bash; save the file as UTF-8 without one")
	}
	for i, line := range bytes.Split(doc, []byte("\n")) {
		switch {
		case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
			return fmt.Errorf("line %d: is not UTF-8 text, which is all that the platform takes; save the file as UTF-8", i+1)
		case bytes.HasSuffix(line, []byte("\r")):
			return fmt.Errorf("line %d: has a Windows line ending (CRLF), which bash cannot read; save the file with LF", i+1)
		}
	}
	return nil
}

// passedOver is one piece of a line in which << starts no here-document: quotes, arithmetic, an escape, <<<, or plain text.
const passedOver = `'[^']*'|"(?:[^"\\]|\\.)*"|\(\(.*?\)\)|\\.|<<<|<[^<]|\([^(<'"]|[^'"\\<(]`

var (
	bashHeader   = regexp.MustCompile(`^#! ?(/usr)?/bin/(env )?bash\b`)
	hereOperator = regexp.MustCompile(`^(?:` + passedOver + `)*(<<(-?)\s*['"\\]?([A-Za-z_][\w.-]*))`)
)

func readCommands(doc string) (shellCommands, error) {
	var script shellCommands
	lines := strings.Split(doc, "\n")
	for i := 0; i < len(lines); i++ {
		text, _, _ := strings.Cut(strings.TrimSpace(lines[i]), " #")
		if text == "" || text[0] == '#' {
			continue
		}
		c := shellCommand{line: i + 1}
		if at := hereOperator.FindStringSubmatchIndex(text); at != nil {
			indented, end := at[5] > at[4], text[at[6]:at[7]]
			length := slices.IndexFunc(lines[i+1:], func(l string) bool { return l == end || indented && strings.TrimLeft(l, "\t") == end })
			if length < 0 {
				return nil, fmt.Errorf("line %d: the here-document never ends; it needs a line that is just %s", c.line, end)
			}
			for _, line := range lines[i+1 : i+1+length] {
				c.input += line + "\n"
			}
			text, i = text[:at[2]], i+1+length
		}
		c.words = strings.Fields(text)
		script = append(script, c)
	}
	return script, nil
}

// last finds the final command of these words, of which an empty one stands for any.
func (s shellCommands) last(words ...string) (shellCommand, bool) {
	for _, c := range slices.Backward(s) {
		if slices.EqualFunc(c.words, words, func(got, want string) bool { return want == "" || got == want || strings.Trim(got, `'"`) == want }) {
			return c, true
		}
	}
	return shellCommand{}, false
}

// steps are the commands from the start of set_up to the last closing brace before its call.
func (s shellCommands) steps() shellCommands {
	start, _ := s.last("set_up()", "{")
	call, found := s.last("set_up_once", "")
	before := slices.DeleteFunc(slices.Clone(s), func(c shellCommand) bool { return found && c.line > call.line })
	end, _ := before.last("}")
	return slices.DeleteFunc(before, func(c shellCommand) bool { return c.line < start.line || end.line > start.line && c.line > end.line })
}

func (s shellCommands) checkFrame() error {
	var problems []error
	for _, name := range []string{"write_file", "add_user", "enable_unit", "set_up_once", "set_up"} {
		if _, found := s.last(name+"()", "{"); !found {
			problems = append(problems, fmt.Errorf("the function %s is missing", name))
		}
	}
	start, _ := s.last("set_up()", "{")
	if end, _ := s.last("}"); end.line < start.line {
		problems = append(problems, fmt.Errorf("line %d: set_up has no closing brace", start.line))
	}
	if call, _ := s.last("set_up_once", ""); call.line < start.line {
		problems = append(problems, errors.New("the call of set_up_once at the end is missing, so the script would do nothing"))
	}
	return errors.Join(problems...)
}

func (s shellCommands) checkUser(want user) error {
	c, found := s.last("add_user", shellWord(want.name), "")
	if !found {
		return fmt.Errorf("set_up: add_user %s (node.user) is missing; the installer logs in as that user", want.name)
	}
	keys, err := c.content()
	if err == nil && !slices.ContainsFunc(strings.Split(string(keys), "\n"), func(key string) bool { return sameKey(key, want.installerKey()) }) {
		err = fmt.Errorf("line %d: user %s no longer has the installer's key", c.line, want.name)
	}
	return err
}

// content decodes the input by the command's last word.
func (c shellCommand) content() ([]byte, error) {
	if c.input == "" {
		return nil, nil
	}
	switch c.words[len(c.words)-1] {
	case "text":
		return []byte(c.input), nil
	case "base64":
		content, err := base64.StdEncoding.DecodeString(c.input)
		if err != nil {
			return nil, fmt.Errorf("line %d: what follows is not base64", c.line)
		}
		return content, nil
	}
	return nil, fmt.Errorf("line %d: the encoding must be text or base64", c.line)
}
