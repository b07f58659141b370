package limit

import (
	"container/heap"
	"time"
)

// lane is the calls of one key. Calls without a key share a lane that has no limits.
type lane struct {
	place
	key       string
	tickets   line[*ticket]
	running   int
	lastStart time.Time
	// rest fires when the key's least delay has passed.
	rest *time.Timer
}

func (l *lane) before(other *lane) bool { return l.tickets[0].before(other.tickets[0]) }

func (q *Queue) join(t *ticket) {
	if t.arrival == 0 {
		q.arrivals++
		t.arrival = q.arrivals
	}
	if t.lane = q.lanes[t.key]; t.lane == nil {
		t.lane = &lane{key: t.key}
		q.lanes[t.key] = t.lane
	}
	q.ready.remove(t.lane)
	heap.Push(&t.lane.tickets, t)
	q.waiting++
	q.review(t.lane)
}

// leave takes a ticket out of line. Its lane must then be reviewed.
func (q *Queue) leave(t *ticket) {
	q.ready.remove(t.lane)
	t.lane.tickets.remove(t)
	q.waiting--
}

// review files a lane as ready, resting or full, and forgets one that is idle.
func (q *Queue) review(l *lane) {
	q.ready.remove(l)
	var rest time.Duration
	free := true
	if l.key != "" {
		var at time.Time
		at, free = q.limits.PerKey.Opening(l.running, l.lastStart)
		rest = at.Sub(q.now())
	}
	switch {
	case rest > 0 && l.rest == nil:
		l.rest = time.AfterFunc(rest, func() { q.change(func() { q.review(l) }) })
	case rest > 0:
		l.rest.Reset(rest)
	case free && len(l.tickets) > 0:
		heap.Push(&q.ready, l)
	case len(l.tickets) == 0 && l.running == 0 && l.key != "" && q.lanes[l.key] == l:
		delete(q.lanes, l.key)
	}
}
