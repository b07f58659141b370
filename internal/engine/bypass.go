package engine

import (
	"strings"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// A queue that holds cannot carry the news that it does. Its alert jobs go by a
// bypass: a queue of their own, so that their success is not taken for the provider's.
const bypassSuffix = ":alerts"

// IsBypass reports whether a queue is the bypass of another.
func IsBypass(queue string) bool { return strings.HasSuffix(queue, bypassSuffix) }

// alertQueue is where a lane of alert jobs belongs, given its hook's queue.
func (tx *Tx) alertQueue(lane *store.Lane, name string) string {
	if lane.Queue == name+bypassSuffix {
		return lane.Queue
	}
	own := tx.Queue(name)
	if !own.Gate.Held() {
		return name
	}
	limits := own.Limits
	limits.Concurrency, limits.Adaptive = 1, false
	bypass := tx.Queue(name + bypassSuffix)
	if bypass.Retired || !bypass.Declared.Equal(limits) {
		tx.Reconfigure(bypass, func() { bypass.Declared, bypass.Retired = limits, false })
	}
	return bypass.Name
}

// divertAlerts moves the alert jobs of a queue that has begun to hold.
func (tx *Tx) divertAlerts(queue string) {
	for _, lane := range tx.Snapshot().OpenLanes(queue) {
		if lane.Trigger == job.TriggerAlert {
			live := tx.Lane(lane.ID)
			live.Queue = tx.home(live)
			tx.UnparkLane(live.ID)
			tx.touch(live.Queue)
		}
	}
}
