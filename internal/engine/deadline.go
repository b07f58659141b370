package engine

import "time"

// deadline is a timeout that can stand still. The zero value never expires.
type deadline struct {
	timer *time.Timer
	at    time.Time
	// left is what remains while holds are above zero.
	left  time.Duration
	holds int
}

func (d *deadline) start(timeout time.Duration, expire func()) {
	if timeout > 0 {
		d.timer, d.at = time.AfterFunc(timeout, expire), time.Now().Add(timeout)
	}
}

func (d *deadline) hold() {
	if d.holds++; d.holds == 1 && d.timer != nil {
		d.timer.Stop()
		d.left = time.Until(d.at)
	}
}

func (d *deadline) resume() {
	if d.holds--; d.holds == 0 && d.timer != nil {
		d.timer.Reset(d.left)
		d.at = time.Now().Add(d.left)
	}
}

func (d *deadline) cancel() {
	if d.timer != nil {
		d.timer.Stop()
		d.timer = nil
	}
}
