package gcp

import (
	"context"
	"maps"

	compute "cloud.google.com/go/compute/apiv1"

	"cluster-install.io/microshift-installer/internal/platform"
)

// labelSpec is the part of a spec that holds the user's tags.
type labelSpec struct {
	Labels map[string]string `json:"labels,omitempty"`
}

func (b builder) labelSpec() labelSpec { return labelSpec{b.site.Config.Tags} }

// over returns a resource's labels with the spec applied. Of those that the config does not list it
// removes only the ones that it used to: the rest are someone else's. The installer's own are for
// the bill and the console; the mark is the description.
func (s labelSpec) over(have map[string]string, was labelSpec, mark platform.Mark) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, have)
	for key := range was.Labels {
		delete(labels, key)
	}
	maps.Copy(labels, s.Labels)
	labels["microshift-installer-cluster"], labels["microshift-installer-infra-id"] = mark.Name, mark.InfraID
	return labels
}

type labelled interface {
	described
	GetLabels() map[string]string
	GetLabelFingerprint() string
}

func (s labelSpec) appliedTo(live labelled, was labelSpec, mark platform.Mark) bool {
	return maps.Equal(live.GetLabels(), s.over(live.GetLabels(), was, mark))
}

// relabel starts from a new read, because the call replaces all labels and must name the ones it has seen.
func relabel[T labelled](
	ctx context.Context, k collection[T], r ref, want, was labelSpec,
	set func(labels map[string]string, fingerprint, requestID *string) (*compute.Operation, error),
) error {
	now, err := k.reread(ctx, r)
	if err != nil || now.Mark.InfraID == "" || want.appliedTo(now.live, was, now.Mark) {
		return err
	}
	return as(platform.Deferred, k.perform(ctx, "setLabels", r, func(requestID *string) (*compute.Operation, error) {
		return set(want.over(now.live.GetLabels(), was, now.Mark), new(now.live.GetLabelFingerprint()), requestID)
	}), conditionNotMet)
}
