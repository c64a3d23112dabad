package installconfig

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// EC2's limits, which are the widest among the providers.
const (
	maxTagKey   = 127
	maxTagValue = 256
)

func (l *loader) decodeTags(path string, n *yaml.Node) map[string]string {
	if n.Kind != yaml.MappingNode {
		l.fail(path, "tags are not `key: value` lines", "indent lines such as `team: edge` below it")
		return nil
	}
	tags := map[string]string{}
	for _, e := range l.entriesOf(path, n, strings.TrimSpace) {
		key, keyOK := l.scalar(path, e.key)
		value, valueOK := l.scalar(path, e.value)
		if !keyOK || !valueOK {
			continue
		}
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if bad := checkTag(key, value); bad != nil {
			l.failAt(l.onLine(e.key.Line), path, *bad)
		}
		tags[key] = value
	}
	return tags
}

func checkTag(key, value string) *flaw {
	for _, prefix := range []string{"aws:", "kubernetes.io/cluster/", "microshift-installer/"} {
		if strings.HasPrefix(strings.ToLower(key), prefix) {
			return &flaw{"keys that start with " + prefix + " are reserved", "choose another key"}
		}
	}
	switch {
	case key == "Name":
		return &flaw{"the installer sets the Name tag itself", "choose another key"}
	case isPlaceholder(key + value):
		return &placeholder
	case key == "" || utf8.RuneCountInString(key) > maxTagKey:
		return &flaw{"the key is empty or too long", fmt.Sprintf("use 1 to %d characters", maxTagKey)}
	case utf8.RuneCountInString(value) > maxTagValue:
		return &flaw{"the value is too long", fmt.Sprintf("use at most %d characters", maxTagValue)}
	case strings.ContainsFunc(key+value, isControl):
		return &flaw{"the tag holds a line break or control character", "write it on one line"}
	}
	return nil
}
