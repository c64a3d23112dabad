// Package questionnaire asks at a terminal for what an install-config needs.
package questionnaire

import (
	"context"
	"errors"
	"fmt"
	"io"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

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

// formHeight leaves room under a question for a problem that wraps.
const formHeight = 11

// Ask returns the text of an install-config.yaml that installconfig.Load accepts. It holds secrets.
//
// The error wraps context.Canceled after Ctrl-C. It is an *installconfig.Error if a preset name or
// an environment variable is invalid, which no answer could mend.
func Ask(ctx context.Context, opts Options) ([]byte, error) {
	q := newInterview(opts.Config)
	if problems := q.presetProblems(); len(problems) > 0 {
		return nil, &installconfig.Error{Problems: problems}
	}

	keys := huh.NewDefaultKeyMap()
	// Enter alone moves on, so that every answer passes through the same check.
	keys.Input.Next.SetKeys("enter")
	keys.Select.Next.SetKeys("enter")
	keys.MultiSelect.Next.SetKeys("enter")
	keys.Select.Filter.Unbind()
	keys.MultiSelect.Filter.Unbind()
	form := huh.NewForm(q.pages()...).
		// Signals belong to the caller. The library would take SIGTERM for a finished form.
		WithProgramOptions(tea.WithoutSignalHandler()).
		WithInput(opts.In).WithOutput(opts.Out).
		WithKeyMap(keys).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).WithHeight(formHeight).
		// The line mode that TERM=dumb selects asks the questions that earlier answers rule out.
		WithAccessible(false)

	switch err := form.RunWithContext(ctx); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the questionnaire was stopped: %w", ctx.Err())
	case errors.Is(err, huh.ErrUserAborted):
		return nil, fmt.Errorf("the questionnaire was stopped: %w", context.Canceled)
	case errors.Is(err, huh.ErrTimeout): // The form has no timeout; this is how a failed read comes back.
		return nil, errors.New("the questionnaire lost its terminal")
	case err != nil:
		return nil, fmt.Errorf("running the questionnaire: %w", err)
	}
	text := q.render()
	if _, _, err := installconfig.Load(text, q.config); err != nil {
		return nil, err
	}
	return text, nil
}
