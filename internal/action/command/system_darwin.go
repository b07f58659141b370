package command

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// listMarked is the watchdog's way to print the pids whose environment holds
// one of the lines of $marks. The list is taken before grep, which would match itself.
const listMarked = `all=$(ps -axEww -o pid=,command=); printf '%s\n' "$all" | grep -F -e "$marks" | awk '{print $1}'`

// zombieState is SZOMB in sys/proc.h.
const zombieState = 5

func pipe(fds *[2]int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(fds[:]); err != nil {
		return err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return nil
}

// processClock tells the time on the scale of processes' starts.
func processClock() int64 { return time.Now().UnixMicro() }

// pidScope names the boot within which a pid means something.
func pidScope() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
}

func processIDs() ([]int, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for i := range all {
		if pid := int(all[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

func inspect(pid int) (found member, exists bool, err error) {
	matches, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if len(matches) == 0 {
		return member{}, false, err
	}
	info := &matches[0]
	found = member{
		pid: pid, group: int(info.Eproc.Pgid),
		started: info.Proc.P_starttime.Nano() / 1000, zombie: info.Proc.P_stat == zombieState,
	}
	// A process that is being reaped shows no group, and kill would read 0 as ours.
	return found, found.group > 1, nil
}

// environmentOf returns the arguments and variables that a process started with, or nothing.
func environmentOf(pid int) []byte {
	variables, _ := unix.SysctlRaw("kern.procargs2", pid)
	return variables
}
