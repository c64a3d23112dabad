package progress_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cluster-install.io/microshift-installer/internal/cli/progress"
	"cluster-install.io/microshift-installer/pkg/asset"
)

func event(kind asset.EventKind, name, message string) asset.Event {
	return asset.Event{Time: time.Now(), Pass: asset.Applying, Kind: kind, Asset: name, Message: message, Elapsed: 1500 * time.Millisecond}
}

// toFile returns a display whose output is no terminal, and the path of that output.
func toFile(t *testing.T) (*progress.Display, string) {
	out, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	must(t, err)
	t.Cleanup(func() { out.Close() })
	return progress.New(out, func(string) string { return "" }), out.Name()
}

func play(d *progress.Display) {
	d.Info("Creating demo")
	d.Observe(event(asset.Started, "vpc", ""))
	d.Observe(event(asset.Debug, "vpc", "a detail"))
	d.Observe(event(asset.Progress, "vpc", "created vpc-1"))
	d.Observe(event(asset.Finished, "vpc", "created vpc-1"))
	d.Observe(event(asset.Warning, "vm", "slow"))
	d.Observe(event(asset.Failed, "vm", "no capacity"))
	d.Observe(asset.Event{Pass: asset.Destroying, Kind: asset.Finished, Asset: "aws_vpc vpc-1", Message: "deleted"})
	d.Record("for the log alone")
	d.Warn("old version")
	d.Error("vm: no capacity")
	d.Tell("Run it again")
}

func TestPlainLinesAtEachLevel(t *testing.T) {
	const ending = "Error: vm: no capacity\nRun it again\n"
	const middle = "vpc: created vpc-1\nWarning: slow\naws_vpc vpc-1: deleted\nWarning: old version\n"
	for level, want := range map[string]string{
		"error": ending,
		"warn":  "Warning: slow\nWarning: old version\n" + ending,
		"info":  "Creating demo\n" + middle + ending,
		"debug": "Creating demo\ndebug: vpc: started\ndebug: vpc: a detail\n" + middle + ending,
	} {
		d, out := toFile(t)
		must(t, d.SetLevel(level))
		play(d)
		d.Close()
		if diff := cmp.Diff(want, read(t, out)); diff != "" {
			t.Errorf("level %s (-want +got):\n%s", level, diff)
		}
	}
}

func TestLevelThatWouldHideErrorsIsRefused(t *testing.T) {
	d, _ := toFile(t)
	for _, level := range []string{"fatal", "loud", ""} {
		if err := d.SetLevel(level); !strings.Contains(fmt.Sprint(err), "debug, info, warn or error") {
			t.Errorf("%q: got %v", level, err)
		}
	}
}

func TestLogHoldsEveryLevelFromTheStartAndIsAppendedTo(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	for range 2 {
		d, _ := toFile(t)
		must(t, d.SetLevel("error"))
		d.Info("before the log had a file")
		must(t, d.LogTo(log))
		play(d)
		d.Close()
	}
	text := read(t, log)
	for _, want := range []string{
		"before the log had a file", "for the log alone", `level=debug msg="a detail"`,
		`level=error msg="no capacity" asset=vm elapsed=1.5s event=failed pass=apply`,
	} {
		if strings.Count(text, want) != 2 {
			t.Errorf("want %s once for each run in:\n%s", want, text)
		}
	}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "time=") {
			t.Errorf("no timestamp: %q", line)
		}
	}
	info, err := os.Stat(log)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestConcurrentLinesStayWhole(t *testing.T) {
	d, out := toFile(t)
	log := filepath.Join(t.TempDir(), "log")
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() { d.Observe(event(asset.Progress, "vpc", "creating")) })
	}
	must(t, d.LogTo(log))
	wg.Wait()
	d.Close()
	if read(t, out) != strings.Repeat("vpc: creating\n", 20) || strings.Count(read(t, log), "msg=creating") != 20 {
		t.Errorf("output:\n%slog:\n%s", read(t, out), read(t, log))
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
