package installconfig

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	gcpMaxLabels     = 64 - 4 // The installer's own count toward the limit.
	gcpMaxLabelRunes = 63
	gcpMaxLabelBytes = 128
)

// Google's classes: Lo is the letters of scripts that have no case.
var (
	gcpLabelStart = regexp.MustCompile(`^[\p{Ll}\p{Lo}]`)
	gcpLabelText  = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]*$`)
)

func checkGCPLabel(l *loader, key, value string) *flaw {
	if bad := checkReservedKey(key, "microshift-installer", "kubernetes-io-cluster-"); bad != nil {
		return bad
	}
	if checkLabelForm(key, value) == nil {
		return nil
	}
	key, value = strings.ToLower(key), strings.ToLower(value)
	if bad := checkLabelForm(key, value); bad != nil {
		return bad
	}
	spelling := strings.TrimSpace(key + ": " + value)
	fix := "write `" + spelling + "`"
	if slices.ContainsFunc(l.config.Secrets(), func(secret string) bool { return strings.Contains(spelling, strings.ToLower(secret)) }) {
		fix = "write it in lower case"
	}
	return &flaw{"a GCP label cannot have capitals", fix}
}

func checkLabelForm(key, value string) *flaw {
	if !gcpLabelStart.MatchString(key) {
		return &flaw{"the key of a GCP label has to start with a letter", "put a lower-case one first"}
	}
	return cmp.Or(checkLabelText("key", key), checkLabelText("value", value))
}

func checkLabelText(part, text string) *flaw {
	switch {
	case !gcpLabelText.MatchString(text):
		return &flaw{"the " + part + " has a character that a GCP label cannot have", "use only lower-case letters, digits, _ and -, with no dot, space or combining accent"}
	case utf8.RuneCountInString(text) > gcpMaxLabelRunes || len(text) > gcpMaxLabelBytes:
		return &flaw{"the " + part + " is too long for a GCP label", fmt.Sprintf("use at most %d characters, and %d bytes of UTF-8", gcpMaxLabelRunes, gcpMaxLabelBytes)}
	}
	return nil
}

func (l *loader) checkGCPLabelCount() {
	if n := len(l.config.Tags); n > gcpMaxLabels {
		l.fail("tags", fmt.Sprintf("there are %d tags, and GCP has room for %d labels beside the installer's own", n, gcpMaxLabels), "remove some")
	}
}
