package pause

import (
	"syscall"
	"time"
)

// nap blocks the thread for about d. A signal may cut it short.
func nap(d time.Duration) {
	span := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&span, nil)
}
