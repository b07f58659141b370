package command

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// listMarked is the watchdog's way to print the pids whose environment holds
// one of the lines of $marks.
const listMarked = `grep -lsF -e "$marks" /proc/[0-9]*/environ | cut -d/ -f3`

// ticksPerSecond is the unit of the times in /proc.
const ticksPerSecond = 100

func pipe(fds *[2]int) error { return unix.Pipe2(fds[:], unix.O_CLOEXEC) }

// processClock tells the time on the scale of processes' starts.
func processClock() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return now.Nano() / (1e9 / ticksPerSecond)
}

// pidScope names the boot and the namespace within which a pid means something.
func pidScope() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return strings.TrimSpace(string(boot)) + namespace
}

func processIDs() ([]int, error) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer proc.Close()
	names, err := proc.Readdirnames(-1)
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	if err == nil && len(pids) == 0 {
		err = errors.New("/proc is not mounted")
	}
	return pids, err
}

func inspect(pid int) (found member, exists bool, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, unix.ESRCH) {
		return member{}, false, nil
	}
	// The places of proc_pid_stat(5), counted from after the command's name.
	const state, group, threads, started = 0, 2, 17, 19
	_, afterName, _ := strings.CutLast(string(stat), ")")
	fields := strings.Fields(afterName)
	if len(fields) <= started {
		return member{}, false, err
	}
	found = member{pid: pid, zombie: fields[state] == "Z" && fields[threads] == "1"}
	found.group, _ = strconv.Atoi(fields[group])
	found.started, _ = strconv.ParseInt(fields[started], 10, 64)
	// A process that is being reaped shows no group, and kill would read 0 as ours.
	return found, found.group > 1, nil
}

// environmentOf returns the variables that a process started with, or nothing.
func environmentOf(pid int) []byte {
	variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return variables
}
