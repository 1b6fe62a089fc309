//go:build unix

package pyservice

import (
	"os/exec"
	"syscall"
)

// ownGroup keeps Ctrl-C from reaching the service, which would look like its death.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
