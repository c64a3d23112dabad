package questionnaire

import (
	"cmp"
	"context"
	"fmt"
	"io"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
)

// formHeight leaves room under a question for a problem that wraps.
const formHeight = 11

// run shows the pages until the last is answered. It stands in for huh's own Run, which takes SIGTERM
// for a finished form, and with TERM=dumb asks even the questions that earlier answers rule out.
func run(ctx context.Context, pages []*huh.Group, in io.Reader, out io.Writer) error {
	keys := huh.NewDefaultKeyMap()
	// Enter alone moves on, so that every answer passes through the same check.
	keys.Input.Next.SetKeys("enter")
	keys.Select.Next.SetKeys("enter")
	keys.MultiSelect.Next.SetKeys("enter")
	keys.Select.Filter.Unbind()
	keys.MultiSelect.Filter.Unbind()

	form := huh.NewForm(pages...).WithKeyMap(keys).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).WithHeight(formHeight)
	form.SubmitCmd, form.CancelCmd = tea.Quit, tea.Quit
	program := tea.NewProgram(model{form}, tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, func() { program.Send(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}) })()

	if _, err := program.Run(); err != nil {
		return fmt.Errorf("running the questionnaire: %w", err)
	}
	if form.State != huh.StateCompleted {
		return fmt.Errorf("the questionnaire was stopped: %w", cmp.Or(ctx.Err(), context.Canceled))
	}
	return nil
}

// model adapts a form to tea.Model.
type model struct{ form *huh.Form }

func (m model) Init() tea.Cmd { return m.form.Init() }

func (m model) View() tea.View { return tea.NewView(m.form.View()) }

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := m.form.Update(msg)
	return m, cmd
}
