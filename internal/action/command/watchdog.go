package command

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript waits for its input to close, then kills the groups in the
// ledger on descriptor 3, and whatever else carries one of their marks. A child
// in mid-fork holds the pipe open until its exec, so none is missed. The script
// leaves out the program's name, so that a kill by that name spares it.
const watchdogScript = `trap '' HUP INT TERM
read -r _
marks=
while read -r group mark _; do
	case $group in
	0) ;;
	[1-9]*) kill -s KILL -- "-$group" ;;
	*) continue ;;
	esac
	marks="${marks:+$marks
}$VARIABLE=$mark"
done <&3
[ -n "$marks" ] || exit 0
for _ in 1 2 3; do
	for pid in $(` + listMarked + `); do kill -s KILL -- "-$pid" "$pid"; done
done`

// watchdog is a shell in a session of its own, out of reach of what kills Écluse.
type watchdog struct {
	pid   int
	leash *os.File
	done  chan struct{}
}

func startWatchdog(ledgerPath string) (*watchdog, error) {
	// The ledger is opened anew, or the watchdog would share its owner's lock.
	listed, err := os.Open(ledgerPath)
	if err != nil {
		return nil, err
	}
	defer listed.Close()
	collar, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer collar.Close()

	cmd := exec.Command(shell, "-c", watchdogScript)
	cmd.Dir, cmd.Stdin, cmd.ExtraFiles = "/", collar, []*os.File{listed}
	cmd.Env = []string{"PATH=" + defaultPath + ":" + os.Getenv("PATH"), "VARIABLE=" + markVariable}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = leash.Close()
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	dog := &watchdog{pid: cmd.Process.Pid, leash: leash, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Its status is that of its last kill.
		_ = leash.Close()
		close(dog.done)
	}()
	return dog, nil
}

func (d *watchdog) dead() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

func (d *watchdog) close() {
	_ = d.leash.Close()
	<-d.done
}
