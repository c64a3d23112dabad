package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"cluster-install.io/microshift-installer/internal/release"
)

type version struct {
	Version    string   `json:"version"`
	Commit     string   `json:"commit,omitempty"`
	Go         string   `json:"go"`
	Platform   string   `json:"platform"`
	MicroShift []string `json:"microshift"`
}

func currentVersion() version {
	v := version{Version: "(devel)", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		v.Version = cmp.Or(info.Main.Version, v.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				v.Commit = setting.Value
			}
		}
	}
	return v
}

func (a *app) versionCommand() *cobra.Command {
	return a.reporting(a.action("version", "Show this program's version, and the MicroShift versions that it knows", func(context.Context) error {
		v := currentVersion()
		for _, r := range release.All() {
			v.MicroShift = append(v.MicroShift, r.Minor)
		}
		return a.report(v, fmt.Sprintf("%s %s\ncommit %s, built with %s for %s\nMicroShift %s to %s\n",
			program, v.Version, cmp.Or(v.Commit, "unknown"), v.Go, v.Platform, v.MicroShift[0], v.MicroShift[len(v.MicroShift)-1]))
	}))
}
