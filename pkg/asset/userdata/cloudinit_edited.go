package userdata

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"gopkg.in/yaml.v3"
)

// editedConfig is loose wherever cloud-init takes several forms.
type editedConfig struct {
	Users   []yaml.Node  `yaml:"users"`
	SSHKeys cloudHostKey `yaml:"ssh_keys"`
	Files   []cloudFile  `yaml:"write_files"`
	RunCmd  []any        `yaml:"runcmd"`
}

// reviewCloudConfig quotes nothing from the file, which holds a private key.
func reviewCloudConfig(doc []byte, want osConfig) (changed []string, err error) {
	var problems []error
	if first, _, _ := bytes.Cut(doc, []byte("\n")); string(bytes.TrimRight(first, " \t\r")) != cloudConfigHeader {
		problems = append(problems, fmt.Errorf("line 1: must be %s, or cloud-init ignores the file", cloudConfigHeader))
	}
	var edited editedConfig
	if err := yaml.Unmarshal(doc, &edited); err != nil {
		return nil, errors.Join(append(problems, withoutValues(err))...)
	}

	problems = append(problems, edited.checkUser(want.user.name, want.user.installerKey()))
	signer, err := ssh.ParsePrivateKey([]byte(edited.SSHKeys.Private))
	public := string(edited.SSHKeys.Public)
	if err != nil || !sameKey(string(ssh.MarshalAuthorizedKey(signer.PublicKey())), want.hostKey.public) || public != "" && !sameKey(public, want.hostKey.public) {
		problems = append(problems, errors.New("ssh_keys: the ed25519 host key is missing or changed; the installer knows the node by it"))
	}
	for _, f := range want.allFiles() {
		if !slices.ContainsFunc(edited.Files, func(e cloudFile) bool { return string(e.Path) == f.Path && e.Content != "" }) {
			problems = append(problems, fmt.Errorf("write_files: %s is missing or empty; the node needs it to install MicroShift", f.Path))
		}
		if !slices.Contains(edited.Files, newCloudFile(f)) {
			changed = append(changed, f.Path)
		}
	}
	if !strings.Contains(fmt.Sprint(edited.RunCmd), "microshift-node") {
		problems = append(problems, errors.New("runcmd: nothing starts microshift-node.service"))
	}
	return changed, errors.Join(problems...)
}

func (e editedConfig) checkUser(name, installerKey string) error {
	for _, entry := range e.Users {
		var u struct {
			Name string   `yaml:"name"`
			Sudo any      `yaml:"sudo"`
			Keys []string `yaml:"ssh_authorized_keys"`
		}
		// An entry may also be a bare name, such as "default".
		if entry.Kind != yaml.MappingNode {
			continue
		}
		if err := entry.Decode(&u); err != nil {
			return withoutValues(err)
		}
		if u.Name != name {
			continue
		}
		var problems []error
		if !slices.ContainsFunc(u.Keys, func(key string) bool { return sameKey(key, installerKey) }) {
			problems = append(problems, fmt.Errorf("line %d: user %s no longer has the installer's key in ssh_authorized_keys", entry.Line, name))
		}
		if !strings.Contains(fmt.Sprint(u.Sudo), "NOPASSWD") {
			problems = append(problems, fmt.Errorf("line %d: user %s needs sudo with NOPASSWD", entry.Line, name))
		}
		return errors.Join(problems...)
	}
	return fmt.Errorf("users: %s (node.user) is missing; the installer logs in as that user", name)
}

var (
	wrongType = regexp.MustCompile(`(?s)cannot (unmarshal|decode) .*`)
	// The parser's own quotes hold one character, as in: could not find expected ':'.
	quotedValue = regexp.MustCompile(`(?s) (".*"|'[^']{2,}'|` + "`.*`)")
)

// withoutValues keeps the line and the complaint of a YAML error, and drops what it quotes.
func withoutValues(err error) error {
	messages := []string{strings.TrimPrefix(err.Error(), "yaml: ")}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = mismatch.Errors
	}
	var problems []error
	for _, message := range messages {
		message = wrongType.ReplaceAllString(message, "cloud-init expects another kind of value here")
		problems = append(problems, errors.New(quotedValue.ReplaceAllString(message, "")))
	}
	return errors.Join(problems...)
}
