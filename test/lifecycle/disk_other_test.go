//go:build !linux

package lifecycle

import "errors"

// Only Linux can limit a process that is already running.
const (
	canFillDisk   = false
	fullDiskError = ""
)

func fillDisk(int) error { return errors.ErrUnsupported }

func becomeInstallerIfAsked() {}
