package compute

import (
	"crypto/rand"
	"encoding/base64"
	"regexp"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

var (
	labelKey   = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	labelValue = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
	rfc1035    = regexp.MustCompile(`^[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$`)
)

const maxLabels = 64

type labels struct {
	Labels           map[string]string `json:"labels,omitempty"`
	LabelFingerprint string            `json:"labelFingerprint"`
}

func (l *labels) labelSet() *labels { return l }

type labelled interface {
	object
	labelSet() *labels
}

func newFingerprint() string { return base64.URLEncoding.EncodeToString([]byte(rand.Text()[:8])) }

func checkLabels(field string, labels map[string]string) error {
	if len(labels) > maxLabels {
		return invalid(field, "", "There can be at most 64 labels.")
	}
	for key, value := range labels {
		if !labelKey.MatchString(key) {
			return invalid(field, "", "Label key '"+key+"' violates format constraints. The key must start with a lowercase character, "+
				"can only contain lowercase letters, numeric characters, underscores and dashes. The key can be at most 63 characters long. International characters are allowed.")
		}
		if !labelValue.MatchString(value) {
			return invalid(field, "", "Label value '"+value+"' violates format constraints. "+
				"The value can only contain lowercase letters, numeric characters, underscores and dashes. The value can be at most 63 characters long. International characters are allowed.")
		}
	}
	return nil
}

func checkNames(field string, names []string) error {
	for _, name := range names {
		if !rfc1035.MatchString(name) {
			return invalid(field, name, "Must be a match of regex '(?:[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?)'")
		}
	}
	return nil
}

func (c *request) setLabels() (work, error) {
	var next labels
	if err := rest.Decode(c.Body, &next); err != nil {
		return work{}, err
	}
	o, err := changeable[labelled](c)
	if err != nil {
		return work{}, err
	}
	if err := checkLabels("labels", next.Labels); err != nil {
		return work{}, err
	}
	l := o.labelSet()
	return c.guarded(o, "Labels", &l.LabelFingerprint, next.LabelFingerprint, func() { l.Labels = next.Labels })
}

// guarded is an update under a fingerprint, which another may outdate while the operation runs.
func (c *request) guarded(o object, what string, current *string, given string, change func()) (work, error) {
	stale := rest.Errorf("conditionNotMet", "%s fingerprint either invalid or resource has changed", what).OrInOperation("CONDITION_NOT_MET")
	if *current != given {
		return work{}, stale
	}
	return c.update(o, c.settings().Durations.Update, func() *rest.Error {
		if *current != given {
			return stale
		}
		*current = newFingerprint()
		change()
		return nil
	}), nil
}
