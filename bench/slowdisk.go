package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/ecluse/ecluse/internal/must"
)

const syncDelay = "2ms"

// slowDisk runs some rows again under strace, which holds back each sync of
// every process alike: this one, PostgreSQL and Redis.
func slowDisk(l *lab) {
	fmt.Printf("\nWith %s added to each sync:\n", syncDelay)
	again := exec.Command("strace", "--follow-forks", "--seccomp-bpf", "--output=/dev/null", "--quiet=all",
		"--trace=fsync,fdatasync", "--inject=fsync,fdatasync:delay_exit="+syncDelay,
		must.Get(os.Executable()), "-rounds", strconv.Itoa(l.rounds), "-only", l.only, "drain", "submit", "latency")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	must.Do(again.Run())
}
