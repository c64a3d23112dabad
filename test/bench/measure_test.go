//go:build integration

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/harness"
	"cluster-install.io/microshift-installer/test/moto"
)

const (
	sampleEvery = 100 * time.Millisecond
	// hang is ours to enforce: go test's timeout does not cover benchmarks.
	hang = 15 * time.Minute
	mib  = 1 << 20
)

// usage is what one command cost.
type usage struct {
	wall, cpu time.Duration
	peakMiB   float64
}

// installer measures the installer.
func installer(b *testing.B, user *harness.User, args ...string) usage {
	b.Helper()
	return measure(b, user.Home, user.Env, harness.Binary(), args...)
}

// measure runs a command that must succeed. GNU time starts it, because a child of this process would
// inherit this one's peak in ru_maxrss. That figure is of the largest single process, so samples add up the tree.
func measure(b *testing.B, dir string, env []string, program string, args ...string) usage {
	b.Helper()
	figures := filepath.Join(b.TempDir(), "time")
	cmd := exec.Command(moto.Tool(b, "time", "Debian's time"), append([]string{"-f", "%M", "-o", figures, program}, args...)...)
	var output bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &output, &output

	began := time.Now()
	must(b, cmd.Start())
	ended, sampled := make(chan struct{}), make(chan int)
	go func() { sampled <- watch(cmd.Process.Pid, ended) }()
	err := cmd.Wait()
	wall := time.Since(began)
	close(ended)
	tree := <-sampled
	if err != nil {
		b.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &output)
	}

	text, err := os.ReadFile(figures)
	must(b, err)
	largestKiB, err := strconv.Atoi(strings.TrimSpace(string(text)))
	must(b, err)
	return usage{wall: wall, cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMiB: float64(max(tree, largestKiB<<10)) / mib}
}

// watch returns the most bytes that the processes under root had resident at once. It kills them if they hang.
func watch(root int, ended <-chan struct{}) (peak int) {
	deadline := time.After(hang)
	for {
		select {
		case <-ended:
			return peak
		case <-deadline:
			for _, pid := range descendants(root) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		case <-time.After(sampleEvery):
			total := 0
			for _, pid := range descendants(root) {
				total += resident(pid)
			}
			peak = max(peak, total)
		}
	}
}

// descendants reads the parent of every process. One that ends meanwhile is left out.
func descendants(root int) []int {
	children := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		var pid, parent int
		var state string
		// The name, in parentheses, can hold anything.
		line := filepath.Base(filepath.Dir(path)) + string(stat[bytes.LastIndexByte(stat, ')')+1:])
		if _, err := fmt.Sscan(line, &pid, &state, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	found := slices.Clone(children[root])
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// resident is zero for a process that has ended.
func resident(pid int) int {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, pages int
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	return pages * os.Getpagesize()
}
