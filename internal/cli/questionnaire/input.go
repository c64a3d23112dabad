package questionnaire

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
)

// prompt describes a question that is answered with text.
type prompt struct {
	title, help string
	// fallback is what an empty answer stands for. Without one, an answer is required unless it is optional.
	fallback string
	optional bool
	// fallbackNow is for a fallback that depends on earlier answers.
	fallbackNow func() string
	// fields are the config's paths that the answer sets.
	fields []string
	// hide says whether this text is a secret.
	hide func(text string) bool
}

// input is a text field that shows its problem after every key. The library's own validation waits
// for Enter, and keeps the user from going back past an unfinished answer.
type input struct {
	*huh.Input
	prompt
	interview *interview
	value     *string
}

func (q *interview) input(value *string, p prompt) *input {
	in := &input{Input: huh.NewInput().Title(p.title).Placeholder(p.fallback).Value(value), prompt: p, interview: q, value: value}
	in.show("")
	return in
}

// Focus implements huh.Field.
func (in *input) Focus() tea.Cmd {
	if in.fallbackNow != nil {
		in.fallback = in.fallbackNow()
		in.Placeholder(in.fallback)
	}
	return in.Input.Focus()
}

// Update implements huh.Field.
func (in *input) Update(msg tea.Msg) (huh.Model, tea.Cmd) {
	if key, ok := msg.(tea.KeyPressMsg); ok && key.Code == tea.KeyEnter {
		if problem := in.problem(); problem != "" {
			in.show(problem)
			return in, nil
		}
	}
	before := *in.value
	_, cmd := in.Input.Update(msg)
	if *in.value != before {
		in.show(in.problem())
	}
	return in, cmd
}

func (in *input) problem() string {
	if strings.TrimSpace(*in.value) == "" && in.fallback == "" && !in.optional {
		return "an answer is required"
	}
	return in.interview.judge(in.fields...)
}

func (in *input) show(problem string) {
	var lines []string
	if in.help != "" {
		lines = append(lines, in.help)
	}
	if problem != "" {
		lines = append(lines, "! "+problem)
	}
	in.Description(strings.Join(lines, "\n"))

	// A pull secret or private key is hidden even when it is pasted into the wrong question.
	text := *in.value
	if in.hide != nil && in.hide(text) || strings.Contains(text, "{") || strings.Contains(text, "-----BEGIN") {
		in.EchoMode(huh.EchoModePassword)
	} else {
		in.EchoMode(huh.EchoModeNormal)
	}
}

// guarded drops keys while the page turns. The library turns it in the background, so a second Enter
// would skip a question, and text typed ahead would join an answer that has been checked already.
type guarded struct {
	huh.Field
	interview *interview
}

// Focus implements huh.Field.
func (g *guarded) Focus() tea.Cmd {
	g.interview.turning = false
	return g.Field.Focus()
}

// Update implements huh.Field.
func (g *guarded) Update(msg tea.Msg) (huh.Model, tea.Cmd) {
	key, isKey := msg.(tea.KeyPressMsg)
	if _, isPaste := msg.(tea.PasteMsg); g.interview.turning && (isKey || isPaste) {
		return g, nil
	}
	_, cmd := g.Field.Update(msg)
	if isKey && key.String() == "enter" && cmd != nil {
		g.interview.turning = true
	}
	return g, cmd
}
