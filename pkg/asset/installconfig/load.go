package installconfig

import (
	"cmp"
	"io"
	"strings"
	"time"
)

// Options is all that Load knows of the world outside the config's own bytes.
type Options struct {
	// Source names the file in messages. The default is FileName.
	Source string
	// Dir is where relative paths start.
	Dir string
	// Home replaces a leading ~ in paths.
	Home string
	// Name, from --name, overrides metadata.name.
	Name string
	// Getenv supplies the secrets that override the file's. If nil, there are none.
	Getenv func(string) string
	// Open reads the files that the config names. If nil, such fields are refused.
	Open func(path string) (io.ReadCloser, error)
	// Now decides which versions are out of support.
	Now time.Time
	// Providers holds the rules for each value that cloudProvider may take.
	Providers map[string]Rules
	// Standalone is for a VM that the user boots: it needs no provider and no DNS zone.
	Standalone bool
	// Remembered maps paths of scalar fields to the values that an existing cluster was built with.
	// They replace the built-in defaults, so that a newer binary changes nothing.
	Remembered map[string]string
}

// Load reads a config, fills in its defaults and checks it. It returns warnings even when it fails,
// and its error is always an *Error.
func Load(raw []byte, opts Options) (*Config, []Problem, error) {
	l := load(raw, opts)
	if len(l.problems) > 0 {
		return nil, inLineOrder(l.warnings), &Error{Problems: inLineOrder(l.problems)}
	}
	return l.config, inLineOrder(l.warnings), nil
}

// Peek is Load for a caller that needs only some fields. The others may be invalid, in the file and in the result.
func Peek(raw []byte, opts Options, fields ...string) (*Config, error) {
	l := load(raw, opts)
	if l.doc.root != nil && l.sound(fields...) {
		return l.config, nil
	}
	return nil, &Error{Problems: inLineOrder(l.problems)}
}

func load(raw []byte, opts Options) *loader {
	l := newLoader(opts)
	if l.read(raw) {
		l.rules = l.selectProvider()
		l.overrideSecrets()
		l.decodeFields()
		l.reportStrays()
		l.applyDefaults()

		l.checkName()
		l.checkDomain()
		l.checkVersions()
		l.checkPullSecret()
		l.checkRHSM()
		l.checkLogin()
		l.checkPublish()
		l.checkAccess()
		l.checkNetwork(l.rules.cidrBits)
		if l.rules.complete != nil {
			l.rules.complete(l)
		}
		l.checkDisks() // Last, so that a provider's tighter limits are the ones reported.
	}
	return l
}

// PeekName returns metadata.name as Load would, or "" if it is absent or invalid.
// The rest of the config need not be valid.
func PeekName(raw []byte) string {
	l := newLoader(Options{})
	if !l.read(raw) {
		return ""
	}
	l.decode(l.field("metadata.name"))
	l.checkName()
	if !l.sound("metadata.name") {
		return ""
	}
	return l.config.Metadata.Name
}

// loader is the state of one Load.
type loader struct {
	opts   Options
	config *Config
	fields []field
	doc    document
	rules  Rules

	entries   map[string]entry  // What the file says, by path.
	strays    []stray           // The file's keys that are no field.
	overrides map[string]string // Values that win over the file's. An empty one unsets the field.
	origins   map[string]origin
	failed    map[string]bool

	problems, warnings []Problem
}

func newLoader(opts Options) *loader {
	opts.Source = cmp.Or(opts.Source, FileName)
	if opts.Getenv == nil {
		opts.Getenv = func(string) string { return "" }
	}
	config := &Config{given: map[string]bool{}, variables: map[string]string{}}
	l := &loader{
		opts: opts, config: config, fields: fieldsOf(config),
		entries: map[string]entry{}, overrides: map[string]string{},
		origins: map[string]origin{}, failed: map[string]bool{},
	}
	if name := strings.TrimSpace(opts.Name); name != "" {
		l.override("metadata.name", name, "--name")
	}
	return l
}

func (l *loader) override(path, value, source string) {
	l.overrides[path] = value
	l.origins[path] = origin{source: source}
}

// read parses the file and sorts its keys into fields and strays. It reports whether there is anything to check.
func (l *loader) read(raw []byte) bool {
	doc, line, bad := parse(raw)
	if bad != nil {
		l.problems = append(l.problems, bad.at(l.onLine(line), ""))
		return false
	}
	l.doc = doc
	l.collect("", doc.root)
	return true
}
