package progress

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"cluster-install.io/microshift-installer/pkg/asset"
)

const (
	frame   = 100 * time.Millisecond
	spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

type colour string

const (
	plain  colour = ""
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// board keeps a line for each running asset at the foot of a terminal. Its methods need mu held.
// It never hides the cursor or changes a mode, so a kill leaves the terminal as it was.
type board struct {
	out     *os.File
	colours bool
	mu      *sync.Mutex

	running []running
	drawn   int
	ticking bool
}

type running struct {
	name, doing string
	began       time.Time
}

func newBoard(out *os.File, colours bool, mu *sync.Mutex) *board {
	return &board{out: out, colours: colours, mu: mu}
}

func (b *board) index(name string) int {
	return slices.IndexFunc(b.running, func(r running) bool { return r.name == name })
}

func (b *board) has(name string) bool { return b.index(name) >= 0 }

func (b *board) observe(e asset.Event) {
	switch i := b.index(e.Asset); {
	case e.Kind == asset.Started:
		doing := e.Message
		if e.Pass == asset.Planning {
			doing = "checking"
		}
		b.running = append(b.running, running{name: e.Asset, doing: doing, began: e.Time})
		if !b.ticking {
			b.ticking = true
			time.AfterFunc(frame, b.tick)
		}
	case i < 0:
	case e.Kind == asset.Progress:
		b.running[i].doing = e.Message
	case e.Kind == asset.Finished, e.Kind == asset.Failed, e.Kind == asset.Stopped:
		b.running = slices.Delete(b.running, i, i+1)
	}
}

func (b *board) tick() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.draw("")
	if b.ticking = len(b.running) > 0; b.ticking {
		time.AfterFunc(frame, b.tick)
	}
}

// print adds a lasting line above the live ones.
func (b *board) print(line string) { b.draw(line + "\n") }

func (b *board) clear() {
	b.running = nil
	b.draw("")
}

// draw replaces the live lines in one write. They must neither wrap nor scroll, or the next draw could not find their top.
func (b *board) draw(above string) {
	var screen strings.Builder
	if b.drawn > 0 {
		screen.WriteString("\r" + ansi.CursorUp(b.drawn) + ansi.EraseScreenBelow)
	}
	screen.WriteString(above)
	width, height, _ := term.GetSize(int(b.out.Fd()))
	width, height = cmp.Or(width, 80), cmp.Or(height, 24)
	b.drawn = min(len(b.running), height-1)
	frames := []rune(spinner)
	mark := b.paint(cyan, string(frames[time.Now().UnixMilli()/frame.Milliseconds()%int64(len(frames))]))
	for _, r := range b.running[:b.drawn] {
		screen.WriteString(ansi.Truncate(mark+" "+row(r.name, time.Since(r.began), oneLine(r.doing)), width-1, "…") + "\n")
	}
	if screen.Len() > 0 {
		_, _ = b.out.WriteString(screen.String())
	}
}

// oneLine drops whatever would move the cursor, since a message may quote the node or the cloud.
func oneLine(text string) string {
	first, _, _ := strings.Cut(ansi.Strip(text), "\n")
	return strings.Join(strings.FieldsFunc(first, unicode.IsControl), " ")
}

func (b *board) paint(c colour, text string) string {
	if c == plain || !b.colours {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + ansi.ResetStyle
}

func row(name string, elapsed time.Duration, text string) string {
	clock := fmt.Sprintf("%.1fs", elapsed.Seconds())
	if elapsed >= time.Minute {
		clock = elapsed.Round(time.Second).String()
	}
	return fmt.Sprintf("%-16s %6s  %s", name, clock, text)
}
