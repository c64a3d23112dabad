package node

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"gopkg.in/yaml.v3"
)

type cloudConfig struct {
	Users []struct {
		Name string   `yaml:"name"`
		Sudo words    `yaml:"sudo"`
		Keys []string `yaml:"ssh_authorized_keys"`
	} `yaml:"users"`
	HostKey struct {
		Private string `yaml:"ed25519_private"`
	} `yaml:"ssh_keys"`
	Files []struct {
		Path     string `yaml:"path"`
		Encoding string `yaml:"encoding"`
		Content  string `yaml:"content"`
	} `yaml:"write_files"`
	Commands []words `yaml:"runcmd"`
}

// words is a value that cloud-init takes as a string or as a list of strings.
type words string

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *words) UnmarshalYAML(node *yaml.Node) error {
	list := []string{node.Value}
	if node.Kind == yaml.SequenceNode {
		if err := node.Decode(&list); err != nil {
			return err
		}
	}
	*w = words(strings.Join(list, " "))
	return nil
}

func (n *Node) cloudInit(userdata []byte) error {
	if unpacked, err := gunzip(userdata); err == nil {
		userdata = unpacked
	}
	if !bytes.HasPrefix(userdata, []byte("#cloud-config")) {
		return errors.New("the userdata does not start with #cloud-config")
	}
	var config cloudConfig
	if err := yaml.Unmarshal(userdata, &config); err != nil {
		return err
	}
	if len(config.Users) != 1 {
		return fmt.Errorf("the simulator expects one user, not %d", len(config.Users))
	}
	user := config.Users[0]
	n.login = login{user: user.Name, keys: authorizedKeys(user.Keys), sudo: strings.Contains(string(user.Sudo), "NOPASSWD")}
	if config.HostKey.Private != "" {
		key, err := ssh.ParsePrivateKey([]byte(config.HostKey.Private))
		if err != nil {
			return fmt.Errorf("ssh_keys: %w", err)
		}
		n.hostKey = key
	}
	for _, f := range config.Files {
		content, err := decode(f.Encoding, f.Content)
		if err != nil {
			return fmt.Errorf("write_files: %s: %w", f.Path, err)
		}
		n.files[f.Path] = content
	}
	started := slices.ContainsFunc(config.Commands, func(w words) bool {
		return strings.Contains(string(w), unitName) && (strings.Contains(string(w), "start") || strings.Contains(string(w), "--now"))
	})
	return n.install(started)
}

func decode(encoding, content string) ([]byte, error) {
	if encoding == "" {
		return []byte(content), nil
	}
	data, err := base64.StdEncoding.DecodeString(content)
	switch {
	case err != nil:
		return nil, err
	case encoding == "b64":
		return data, nil
	case encoding == "gz+b64":
		return gunzip(data)
	}
	return nil, fmt.Errorf("unknown encoding %q", encoding)
}

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
