package local

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

// callerMemory is how long a token revoked through another node may still pass here.
const callerMemory = time.Second

// recentCallers spares the store a read for each request. It holds valid tokens
// alone, so wrong ones cannot make it grow.
type recentCallers struct {
	byDigest sync.Map
	// epoch moves at each revocation, which voids lookups under way as well.
	epoch atomic.Int64
}

type recentCaller struct {
	service.Caller
	at    time.Time
	epoch int64
}

func (r *recentCallers) get(digest string, look func() (service.Caller, error)) (caller service.Caller, err error) {
	now := recentCaller{at: time.Now(), epoch: r.epoch.Load()}
	if found, ok := r.byDigest.Load(digest); ok {
		if known := found.(recentCaller); known.epoch == now.epoch && now.at.Sub(known.at) < callerMemory {
			return known.Caller, nil
		}
	}
	if now.Caller, err = look(); err == nil {
		r.byDigest.Store(digest, now)
	}
	return now.Caller, err
}

func (r *recentCallers) forget() { r.epoch.Add(1) }
