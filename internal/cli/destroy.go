package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/installer"
)

// lockPatience lets a create that was just interrupted record its last calls.
const lockPatience = 2 * time.Minute

type destroyFlags struct {
	yes, ignoreNotFound bool
}

func (a *app) destroyCommand() *cobra.Command {
	var f destroyFlags
	cluster := a.reporting(a.action("cluster", "Delete everything that the cluster has, and check that it is gone",
		func(ctx context.Context) error { return a.destroy(ctx, f) }))
	flags := cluster.Flags()
	flags.StringVar(&a.name, "name", "", "the cluster's name")
	flags.BoolVarP(&f.yes, "yes", "y", false, "ask no question")
	flags.BoolVar(&f.ignoreNotFound, "ignore-not-found", false, "exit 0 if the directory is missing or empty")
	return group("destroy", "Destroy a cluster", cluster)
}

func (a *app) destroy(ctx context.Context, f destroyFlags) error {
	w, err := world()
	if err != nil {
		return err
	}
	dir, err := a.directoryToDestroy(ctx, f)
	if err == nil {
		if _, statErr := os.Stat(filepath.Join(dir, asset.StateFile)); errors.Is(statErr, fs.ErrNotExist) {
			err = fmt.Errorf("%w in %s, so no cluster is known there", installer.ErrNoState, dir)
		}
	}
	if errors.Is(err, installer.ErrNoState) && f.ignoreNotFound {
		return a.report(installer.Destroyed{Deleted: []installer.Resource{}}, "There is no cluster to destroy.\n")
	} else if err != nil {
		return err
	}
	leave, err := a.enter(ctx, dir, "destroy cluster", lockPatience)
	if err != nil {
		return err
	}
	defer leave()

	result, err := installer.Destroy(ctx, installer.DestroyOptions{Store: asset.Dir(dir), World: w, Observer: a.display.Observe})
	if err != nil {
		a.next = fmt.Sprintf("The cluster is not known to be gone, and its state is kept. To go on:\n  %s\nThe log is %s",
			destroyLine(dir), filepath.Join(dir, logFile))
		return err
	}
	return a.reportDestroyed(dir, result)
}

// directoryToDestroy is the one that the flags name, or else that of the only local cluster, once the user agrees.
func (a *app) directoryToDestroy(ctx context.Context, f destroyFlags) (string, error) {
	if a.dir != "" || a.name != "" {
		return a.directoryFor(a.name)
	}
	names, err := localClusters(ctx)
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", fmt.Errorf("%w under ~/%s; pass --dir", installer.ErrNoState, homeFolder)
	case len(names) > 1:
		return "", fail.As(fail.Usage, fmt.Errorf("there are several clusters: %s; choose one with --name", strings.Join(names, ", ")))
	}
	if err := a.confirm(ctx, f, "Destroy the cluster "+names[0]); err != nil {
		return "", err
	}
	return a.directoryFor(names[0])
}

func (a *app) confirm(ctx context.Context, f destroyFlags, question string) error {
	if f.yes {
		return nil
	}
	if !a.interactive() {
		return fail.As(fail.Usage, errors.New(question+"? There is no terminal to ask at; pass --yes"))
	}
	fmt.Fprintf(a.errOut, "%s? [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was destroyed")
		}
		return nil
	}
}

func (a *app) reportDestroyed(dir string, result installer.Destroyed) error {
	var text strings.Builder
	for _, r := range result.Deleted {
		fmt.Fprintf(&text, "Deleted %s %s\n", r.Type, r.ID)
	}
	if result.Account == "" {
		text.WriteString("Nothing had been created in the cloud.\n")
	} else {
		fmt.Fprintf(&text, "Destroy complete: a fresh search of account %s in %s found nothing of %s.\n", result.Account, result.Region, result.InfraID)
	}
	for _, name := range result.KeptFiles {
		fmt.Fprintf(&text, "Kept %s, which you had edited.\n", filepath.Join(dir, name))
	}
	fmt.Fprintf(&text, "Time elapsed: %s\n", a.elapsed())
	return a.report(result, text.String())
}
