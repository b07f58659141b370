//go:build !linux

package pause

import "time"

// nap needs no system call of its own where the runtime's timers are fine-grained.
func nap(d time.Duration) { time.Sleep(d) }
