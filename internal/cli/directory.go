package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/pkg/asset"
)

const (
	homeFolder = ".microshift-installer"
	logFile    = ".microshift_install.log"
)

func clustersFolder() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fail.As(fail.Usage, fmt.Errorf("%w; pass --dir", err))
	}
	return filepath.Join(home, homeFolder), nil
}

// directoryFor returns --dir, or else the named cluster's place under the home directory.
func (a *app) directoryFor(name string) (string, error) {
	if a.dir != "" {
		if info, err := os.Stat(a.dir); err == nil && !info.IsDir() {
			return "", fail.As(fail.Usage, fmt.Errorf("--dir takes a directory, and %s is a file; `create` takes a config file as --config", a.dir))
		}
		return filepath.Abs(a.dir)
	}
	if strings.ContainsAny(name, `/\.`) {
		return "", fail.As(fail.Usage, fmt.Errorf("--name takes a cluster's name, and %q looks like a path or a domain; use --dir for a directory", name))
	}
	folder, err := clustersFolder()
	return filepath.Join(folder, strings.ToLower(name)), err
}

// localClusters names the clusters under the home directory that have not been destroyed.
func localClusters(ctx context.Context) ([]string, error) {
	folder, err := clustersFolder()
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(folder) // No folder, no clusters.
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && holdsCluster(ctx, filepath.Join(folder, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// holdsCluster counts a state that cannot be read as one.
func holdsCluster(ctx context.Context, dir string) bool {
	ledger, err := asset.Open(ctx, asset.Dir(dir))
	return err != nil || ledger.Exists() && ledger.State().Phase != asset.PhaseDestroyed
}

// enter makes this process the directory's writer, and starts its log.
func (a *app) enter(ctx context.Context, dir, command string, patience time.Duration) (leave func(), err error) {
	host, _ := os.Hostname()
	holder := fmt.Sprintf("`%s` (process %d on %s, since %s)", command, os.Getpid(), host, a.began.Format(time.DateTime))
	leave, err = asset.Dir(dir).Lock(ctx, holder, 0)
	if _, held := errors.AsType[*asset.LockedError](err); held && patience > 0 {
		a.display.Info(fmt.Sprintf("Waiting up to %s: %v", patience, err))
		leave, err = asset.Dir(dir).Lock(ctx, holder, patience)
	}
	if err != nil {
		return nil, err
	}
	if err := a.display.LogTo(filepath.Join(dir, logFile)); err != nil {
		a.display.Warn("going on without a log: " + err.Error())
	}
	a.display.Record(fmt.Sprintf("%s %s: %s", program, currentVersion().Version, command))
	return leave, nil
}
