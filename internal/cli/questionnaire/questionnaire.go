// Package questionnaire asks at a terminal for what an install-config needs.
package questionnaire

import (
	"context"
	"io"

	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// Options connects the questionnaire to a terminal and to the rules that judge its answers.
type Options struct {
	In  io.Reader
	Out io.Writer
	// Config is what the result will be loaded with. A Name and the secrets that Getenv supplies are
	// not asked for, keys are looked for under Home, and a path that the user types starts at Dir.
	Config installconfig.Options
}

// Ask returns the text of an install-config.yaml that installconfig.Load accepts. It holds secrets.
//
// The error wraps context.Canceled after Ctrl-C. It is an *installconfig.Error if a preset name or
// an environment variable is invalid, which no answer could mend.
func Ask(ctx context.Context, opts Options) ([]byte, error) {
	q := newInterview(opts.Config)
	if problems := q.presetProblems(); len(problems) > 0 {
		return nil, &installconfig.Error{Problems: problems}
	}

	if err := run(ctx, q.pages(), opts.In, opts.Out); err != nil {
		return nil, err
	}
	text := q.render()
	if _, _, err := installconfig.Load(text, q.config); err != nil {
		return nil, err
	}
	return text, nil
}
