package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/asset/cluster"
	"cluster-install.io/microshift-installer/pkg/installer"
)

// again is the command that takes this cluster to a target.
func (a *app) again(target installer.Target, src source, f createFlags) string {
	words := []string{program, "create", string(target), "--dir", src.dir}
	if f.config != "" {
		words = append(words, "--config", src.file)
	}
	if a.name != "" {
		words = append(words, "--name", a.name)
	}
	if f.address != "" {
		words = append(words, "--address", f.address)
	}
	if f.standalone {
		words = append(words, "--standalone")
	}
	return commandLine(words...)
}

// advise sets what follows a failure: how to go on, and how to be rid of what exists.
func (a *app) advise(ctx context.Context, failure error, target installer.Target, src source, f createFlags) {
	ledger, err := asset.Open(context.WithoutCancel(ctx), asset.Dir(src.dir))
	if _, damaged := errors.AsType[*asset.DamagedError](failure); damaged {
		a.adviseDamaged(src.dir, src.file)
		return
	} else if err != nil || ledger.State().Legacy() || ledger.State().Phase == asset.PhaseDestroying {
		if err == nil {
			a.next = "To destroy it:\n  " + destroyLine(src.dir)
		}
		return
	}
	state := ledger.State()
	if len(state.Resources)+len(state.Intents) == 0 {
		a.next = "Nothing has been created in the cloud. To try again:\n  " + a.again(target, src, f)
	} else {
		a.next = fmt.Sprintf("What has been created is kept, and billed. To resume:\n  %s\nTo remove it all:\n  %s",
			a.again(target, src, f), destroyLine(src.dir))
	}
	if fail.ClassOf(failure) != fail.Config {
		a.next += "\nThe log is " + filepath.Join(src.dir, logFile)
	}
}

// adviseDamaged gives the way out for a state that cannot be read, from whatever else the directory tells.
func (a *app) adviseDamaged(dir, configFile string) {
	q, _ := a.queryFrom(configFile)
	if raw, err := os.ReadFile(filepath.Join(dir, cluster.MetadataFile)); err == nil {
		if m, err := cluster.ParseMetadata(raw); err == nil {
			q = installer.Query{Provider: m.Platform, Region: m.Location.Region, Name: m.ClusterName, BaseDomain: m.BaseDomain, InfraID: m.InfraID}
		}
	}
	q.Name, q.Provider, q.Region = cmp.Or(q.Name, "NAME"), cmp.Or(q.Provider, "PROVIDER"), cmp.Or(q.Region, "REGION")
	a.next = fmt.Sprintf("Restore the file from a backup, or destroy the cluster without it:\n  %s\nThen remove %s, and %s and the auth and userdata folders beside it.",
		searchLine(q), filepath.Join(dir, asset.StateFile), cluster.MetadataFile)
}

func destroyLine(dir string) string { return commandLine(program, "destroy", "cluster", "--dir", dir) }

func searchLine(q installer.Query) string {
	words := []string{program, "destroy", "cluster", "--name", q.Name, "--provider", q.Provider, "--region", q.Region}
	if q.BaseDomain != "" {
		words = append(words, "--base-domain", q.BaseDomain)
	}
	if q.InfraID != "" {
		words = append(words, "--infra-id", q.InfraID)
	}
	return commandLine(words...)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine spells a command so that it can be pasted into a shell.
func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case plainWord.MatchString(word):
			quoted[i] = word
		case runtime.GOOS == "windows":
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
