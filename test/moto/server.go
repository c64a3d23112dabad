//go:build integration

package moto

import (
	_ "embed" // for the images
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"
)

// The account's one region in use, and its one hosted zone. They are those of the harness's config.
const (
	Region = "us-east-2"
	Zone   = "example.com"
)

const (
	install   = "conda-forge's moto=5.1.22, flask and flask-cors, and put that environment's bin first in PATH"
	startTime = 2 * time.Minute
)

// images stands in for Red Hat's, which moto lacks: the IDs are made up, and the names follow the real pattern.
//
//go:embed testdata/amis.json
var images []byte

// Server is a running moto. Its methods fail the test that started it.
type Server struct {
	t      testing.TB
	url    string
	zoneID string
}

// Start runs moto until the test ends, with RHEL images and a public hosted zone.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t}
	s.must(checkIsolated())
	dir := t.TempDir()
	imagesPath, logPath := filepath.Join(dir, "amis.json"), filepath.Join(dir, "log")
	s.must(os.WriteFile(imagesPath, images, 0o600))
	log, err := os.Create(logPath)
	s.must(err)
	defer log.Close()

	cmd := exec.Command(Tool(t, "moto_server", install), "-H", "127.0.0.1", "-p", "0")
	cmd.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "MOTO_AMIS_PATH=" + imagesPath, "AWS_EC2_METADATA_DISABLED=true"}
	cmd.Stdout, cmd.Stderr = log, log
	// A test that times out runs no cleanup.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	s.must(cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The log tells.
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
	})

	s.url = s.awaitURL(logPath, ended)
	s.zoneID = s.route53("POST", "/hostedzone",
		"<CreateHostedZoneRequest><Name>"+Zone+".</Name><CallerReference>test</CallerReference></CreateHostedZoneRequest>").Get("HostedZone/Id")
	// The first call loads all of EC2, for seconds. The installer's own calls should not race to do that.
	s.EC2("DescribeVpcs")
	return s
}

// awaitURL reads the port that the kernel chose.
func (s *Server) awaitURL(logPath string, ended <-chan struct{}) string {
	s.t.Helper()
	listening := regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)\s`)
	deadline := time.After(startTime)
	for waiting := true; ; {
		log, err := os.ReadFile(logPath)
		s.must(err)
		if match := listening.FindSubmatch(log); match != nil {
			return string(match[1])
		}
		if !waiting {
			s.t.Fatalf("moto_server did not start; install %s\n%s", install, log)
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ended:
			waiting = false
		case <-deadline:
			waiting = false
		}
	}
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
