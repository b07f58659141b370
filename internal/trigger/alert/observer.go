package alert

import (
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// Observer opens and clears the alerts of hooks and queues, and counts error
// kinds. Every engine of a store needs it. While all goes well it asks the
// database nothing.
type Observer struct{}

// Observe implements engine.Observer.
func (Observer) Observe(tx *engine.Tx, round *engine.Round) {
	for _, hold := range round.Holds {
		followHold(tx, hold)
	}
	countErrors(tx, round.Attempts)
	followEndings(tx, round)
}

func followHold(tx *engine.Tx, hold engine.Hold) {
	project, name := store.Unqualify(hold.Queue)
	about := Subject{project, Queue, name}
	switch {
	case !hold.Held:
		Clear(tx, about)
	case about.exists(tx, nil):
		open(tx, about, store.Alert{
			Message: "the queue holds its jobs, because " + hold.HoldReason,
			Phrase:  job.HoldPhrase(hold.Blocked, hold.HoldDetail),
			Silent:  carriesOnlyNotices(tx, hold.Queue),
		})
	}
}

// carriesOnlyNotices reports whether nothing but alert hooks can have made a queue hold.
func carriesOnlyNotices(tx *engine.Tx, queue string) bool {
	notices := engine.IsBypass(queue)
	for _, hook := range tx.Hooks() {
		if hook.Queue == queue {
			if notices = hook.OnAlert; !notices {
				return false
			}
		}
	}
	return notices && !tx.Queue(queue).Gateway
}

func countErrors(tx *engine.Tx, attempts []engine.Attempt) {
	var kinds []store.ErrorKind
	places := map[store.ErrorKind]int{}
	for i := range attempts {
		a := &attempts[i]
		if a.Error == "" || a.Outcome == job.Interrupted {
			continue
		}
		kind := store.ErrorKind{Project: a.Lane.Project, Hook: a.Lane.Hook, Queue: a.Lane.Queue, Kind: a.Kind}
		place, seen := places[kind]
		if !seen {
			place, places[kind], kinds = len(kinds), len(kinds), append(kinds, kind)
		}
		kinds[place].Count++
		kinds[place].LastJob, kinds[place].LastMessage = a.Job, a.Error
	}
	for _, kind := range kinds {
		tx.AddErrors(kind)
	}
}
