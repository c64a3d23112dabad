package lifecycle

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"
)

const (
	canFillDisk = true
	// fullDiskError is how a write fails after fillDisk.
	fullDiskError = "file too large"
)

// fillDisk lets a process write no more bytes to any file, by a limit that needs no privilege.
// As on a full disk it can still read, rename, remove and make empty files. PID 0 is this process.
func fillDisk(pid int) error {
	var nothing syscall.Rlimit
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(pid), syscall.RLIMIT_FSIZE, uintptr(unsafe.Pointer(&nothing)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("limiting the file size of process %d: %w", pid, errno)
	}
	return nil
}

// becomeInstallerIfAsked makes the test binary the wrapper that starts the installer on a full disk.
func becomeInstallerIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != onFullDisk {
		return
	}
	err := fillDisk(0)
	if err == nil {
		err = syscall.Exec(os.Args[2], os.Args[2:], os.Environ())
	}
	panic(err)
}
