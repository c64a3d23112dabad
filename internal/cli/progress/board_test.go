//go:build unix

package progress_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/internal/cli/progress"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/test/terminal"
)

func onTerminal(t *testing.T, term *terminal.Terminal, env map[string]string) *progress.Display {
	d := progress.New(term.TTY, func(name string) string { return env[name] })
	t.Cleanup(d.Close)
	return d
}

func wantLastScreen(t *testing.T, d *progress.Display, term *terminal.Terminal, lines ...string) {
	t.Helper()
	d.Close()
	term.Close()
	if got, want := term.Screen(), strings.Join(lines, "\n"); got != want {
		t.Errorf("screen:\n%s\nwant:\n%s", got, want)
	}
}

func TestBoardShowsWhatRunsAndLeavesOnlyResults(t *testing.T) {
	term := terminal.New(t)
	d := onTerminal(t, term, nil)
	for _, name := range []string{"vpc", "vm", "dns", "node"} {
		d.Observe(event(asset.Started, name, ""))
	}
	d.Observe(asset.Event{Time: time.Now().Add(-time.Hour), Pass: asset.Planning, Kind: asset.Started, Asset: "image"})
	term.Expect("checking")
	// No lasting line is printed here, so only the board's own clock can show the stage.
	d.Observe(event(asset.Progress, "node", "installing packages"))
	term.Expect("installing packages")
	if !regexp.MustCompile(`image +1h\d+m\d+s  checking`).MatchString(term.Output()) {
		t.Errorf("no time since the start:\n%s", term.Screen())
	}

	d.Observe(event(asset.Finished, "vpc", "created vpc-1"))
	d.Observe(event(asset.Stopped, "dns", ""))
	d.Observe(event(asset.Failed, "vm", "no capacity"))
	d.Warn("slow")
	term.Expect("Warning: slow")
	term.Expect("checking")
	if _, live, _ := strings.Cut(term.Screen(), "Warning: slow"); strings.Contains(live, "vpc") || strings.Contains(live, "dns") || strings.Contains(live, "vm") {
		t.Errorf("what has ended is still shown as running:\n%s", term.Screen())
	}
	d.Observe(asset.Event{Pass: asset.Destroying, Kind: asset.Progress, Asset: "address", Message: "searching"})
	wantLastScreen(t, d, term,
		"✓ vpc                1.5s  created vpc-1",
		"✗ vm                 1.5s  failed",
		"Warning: slow",
		"  address: searching")
	if strings.Contains(term.Output(), "\x1b[?") {
		t.Error("a mode was changed, which a kill would leave behind")
	}
}

func TestLiveLinesNeverWrap(t *testing.T) {
	for name, doing := range map[string]string{
		"long": strings.Repeat("x", 100), "two lines": "a\nb", "tabs": "a\t\t\tbbbbbbbb", "form feed": "a\fb", "cursor move": "a\x1b[2Bb",
	} {
		t.Run(name, func(t *testing.T) {
			term := terminal.NewSized(t, 40, 24)
			d := onTerminal(t, term, nil)
			d.Observe(event(asset.Started, "node", doing))
			d.Info("one")
			d.Info("two")
			wantLastScreen(t, d, term, "one", "two")
		})
	}
}

func TestLiveLinesNeverScroll(t *testing.T) {
	term := terminal.NewSized(t, 80, 4)
	d := onTerminal(t, term, nil)
	for i := range 8 {
		d.Observe(event(asset.Started, fmt.Sprint("asset-", i), ""))
	}
	d.Info("redraw")
	term.Expect("asset-2")
	for i := range 3 {
		d.Observe(event(asset.Stopped, fmt.Sprint("asset-", i), ""))
	}
	term.Expect("asset-5")
	wantLastScreen(t, d, term)
	if strings.Contains(term.Output(), "asset-6") {
		t.Error("more lines were drawn than the screen holds")
	}
}

func TestWhatTurnsColourAndTheBoardOff(t *testing.T) {
	for _, c := range []struct {
		env           map[string]string
		level         string
		colour, board bool
	}{
		{nil, "info", true, true},
		{map[string]string{"NO_COLOR": "1"}, "info", false, true},
		{map[string]string{"TERM": "dumb"}, "info", false, false},
		{nil, "warn", true, false},
	} {
		term := terminal.New(t)
		d := onTerminal(t, term, c.env)
		must(t, d.SetLevel(c.level))
		d.Observe(event(asset.Started, "vpc", ""))
		d.Warn("slow")
		wantLastScreen(t, d, term, "Warning: slow")
		out := term.Output()
		if regexp.MustCompile(`\x1b\[\d+m`).MatchString(out) != c.colour || strings.Contains(out, "vpc") != c.board {
			t.Errorf("%+v: output %q", c, out)
		}
	}
}
