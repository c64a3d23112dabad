package userdata

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const (
	cloudConfigHeader = "#cloud-config"
	// Files up to this size stay readable, for users who edit them.
	maxPlainFile = 1 << 10
)

type cloudConfig struct {
	Users      []cloudUser   `yaml:"users"`
	SSHKeys    *cloudHostKey `yaml:"ssh_keys,omitempty"`
	WriteFiles []cloudFile   `yaml:"write_files,omitempty"`
	RunCmd     []command     `yaml:"runcmd,omitempty"`
}

type cloudUser struct {
	Name text   `yaml:"name"`
	Sudo text   `yaml:"sudo"`
	Keys []text `yaml:"ssh_authorized_keys,omitempty"`
}

type cloudHostKey struct {
	Private text `yaml:"ed25519_private"`
	Public  text `yaml:"ed25519_public"`
}

type cloudFile struct {
	Path        text   `yaml:"path"`
	Permissions text   `yaml:"permissions"`
	Encoding    string `yaml:"encoding,omitempty"`
	Content     text   `yaml:"content"`
}

func (c osConfig) cloudConfig() ([]byte, error) {
	login := cloudUser{Name: text(c.user.name), Sudo: "ALL=(ALL) NOPASSWD:ALL"}
	for _, key := range c.user.keys {
		login.Keys = append(login.Keys, text(strings.TrimSpace(key)))
	}
	doc := cloudConfig{Users: []cloudUser{login}}
	if c.hostKey != nil {
		doc.SSHKeys = &cloudHostKey{Private: text(c.hostKey.private), Public: text(c.hostKey.public)}
	}
	for _, f := range c.allFiles() {
		doc.WriteFiles = append(doc.WriteFiles, newCloudFile(f))
	}
	for _, u := range c.units {
		if u.Enable {
			doc.RunCmd = append(doc.RunCmd, command{"systemctl", "enable", "--now", "--no-block", text(u.Name)})
		}
	}

	out := bytes.NewBufferString(cloudConfigHeader + "\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(doc); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func newCloudFile(f File) cloudFile {
	file := cloudFile{Path: text(f.Path), Permissions: text(fmt.Sprintf("%04o", f.Mode.Perm())), Content: text(f.Content)}
	if len(f.Content) > maxPlainFile || !utf8.Valid(f.Content) {
		// The level is valid and a buffer takes any write, so none of these can fail.
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
		_, _ = w.Write(f.Content)
		_ = w.Close()
		file.Encoding, file.Content = "gz+b64", text(base64.StdEncoding.EncodeToString(packed.Bytes()))
	}
	return file
}

// text is a string that is never written bare. cloud-init reads YAML 1.1, which takes more bare
// words for numbers, booleans and dates than our encoder knows of.
type text string

var plainLines = regexp.MustCompile(`^[!-~][ -~]*\n([ -~]+\n)*$`)

func (t text) MarshalYAML() (any, error) { return t.node(), nil }

func (t text) node() *yaml.Node {
	style := yaml.DoubleQuotedStyle
	if plainLines.MatchString(string(t)) {
		style = yaml.LiteralStyle
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Style: style, Value: string(t)}
}

// command is a list of words, which cloud-init quotes for the shell itself.
type command []text

func (c command) MarshalYAML() (any, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, word := range c {
		list.Content = append(list.Content, word.node())
	}
	return list, nil
}
