package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
	tt "github.com/ecluse/ecluse/internal/trigger/triggertest"
)

// branch stands in for git, which cannot run in simulated time. Its commits are
// the numbers up to tip. The repo "stuck" never answers.
type branch struct {
	tip  atomic.Int64
	down atomic.Bool
}

func (b *branch) Uncovered(ctx context.Context, commits schedule.Commits, covered string, _ time.Time) (schedule.Backlog, error) {
	if commits.Repo == "stuck" {
		<-ctx.Done()
		return schedule.Backlog{}, ctx.Err()
	}
	if time.Sleep(50 * time.Millisecond); b.down.Load() {
		return schedule.Backlog{}, errors.New("cannot read " + tt.Secret)
	}
	var specs []job.Spec
	tip := int(b.tip.Load())
	for before, _ := strconv.Atoi(covered); before < tip; before += commits.Chunk {
		push := &job.Push{Before: strconv.Itoa(before), After: strconv.Itoa(min(before+commits.Chunk, tip))}
		specs = append(specs, job.Spec{Origin: job.Origin{Push: push}})
	}
	return schedule.Backlog{Tip: strconv.Itoa(tip), Jobs: engine.Specs(specs...)}, nil
}

// following adds "work", which takes commits two at a time every 10 s, and then runs "announce".
func following(w *tt.World, work, announce tt.Action) *branch {
	b := &branch{}
	b.tip.Store(3)
	w.History, w.Queues["q"] = b, engine.Queue{Limits: gate.Limits{Concurrency: 1}}
	w.Hook("work", work, func(h *store.Hook) { h.Then = "announce" })
	w.Hook("announce", announce)
	w.Schedules["work"] = schedule.Definition{Every: "10s", Commits: &schedule.Commits{Repo: "app", Chunk: 2}}
	return b
}

func chunks(w *tt.World) (all []string) {
	for _, start := range w.Starts("work") {
		all = append(all, fmt.Sprintf("%s..%s@%d", start.Push.Before, start.Push.After, second(start.At)))
	}
	return all
}

func failingWhile(broken *atomic.Bool) tt.Action {
	return func(context.Context, job.Event) error {
		if broken.Load() {
			return errors.New("no")
		}
		return nil
	}
}

func TestCommitsAreCoveredOnceThenHasSucceeded(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		var broken atomic.Bool
		broken.Store(true)
		b := following(w, nil, failingWhile(&broken))
		n := w.Open(engine.AllWork)
		w.Open(engine.AllWork)
		until(w, 15)
		broken.Store(false)
		b.tip.Store(4)
		until(w, 45)
		b.tip.Store(5)
		until(w, 51)
		tt.Want(t, "chunks", chunks(w), "0..2@10", "2..3@10", "0..2@20", "2..4@20", "4..5@50")
		tt.Want(t, "history", history(t, n), "10 failed", "20 succeeded", "30-40 skipped there were no new commits", "50 succeeded")
	})
}

func TestARetryOfAFailedRunCoversItsCommits(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		var broken atomic.Bool
		broken.Store(true)
		following(w, func(ctx context.Context, event job.Event) error {
			if event.Push.Before == "0" {
				time.Sleep(time.Second)
				return failingWhile(&broken)(ctx, event)
			}
			return nil
		}, nil)
		w.Listen(nil)
		n := w.Open(engine.AllWork)
		until(w, 19)
		tt.Want(t, "notices while one chunk has failed", w.Notices(), "hook work open")
		broken.Store(false)
		tt.Must(n.Retry(t.Context(), service.Selection{Batch: shown(t, n).Last.Batch}))
		until(w, 30)
		tt.Want(t, "history", history(t, n), "10 succeeded", "20"+overlapped, "30 skipped there were no new commits")
		tt.Want(t, "notices", w.Notices(), "hook work open", "hook work cleared")
	})
}

func TestABadRepoHoldsUpNoOtherAndLosesNoCommit(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		b := following(w, nil, nil)
		b.down.Store(true)
		w.Listen(nil)
		w.Hook("plain", nil)
		w.Hook("zzz", nil)
		w.Schedules["plain"] = schedule.Definition{Every: "10s"}
		w.Schedules["zzz"] = schedule.Definition{Every: "5s", Commits: &schedule.Commits{Repo: "stuck", Chunk: 1}}
		n := w.Open(engine.AllWork)
		until(w, 35)
		tt.Want(t, "notices", w.Notices(), "schedule work open")
		if s := tt.Must(n.Schedules(t.Context(), ""))[1]; s.Error != "cannot read ***" || s.Owed != 1 {
			t.Errorf("shown as %+v", s)
		}
		b.down.Store(false)
		until(w, 45)
		tt.Want(t, "chunks", chunks(w), "0..2@40", "2..3@40")
		tt.Want(t, "notices", w.Notices(), "schedule work open", "schedule work cleared")
		if others := len(w.Starts("plain")); others != 4 {
			t.Errorf("another schedule ran %d times, want 4", others)
		}
	})
}

func TestARehearsalLeavesTheScheduleUntouched(t *testing.T) {
	tt.Simulate(t, func(t *testing.T, w *tt.World) {
		following(w, nil, nil)
		n := w.Open(engine.AllWork)
		until(w, 3)
		batch, scheduled, err := n.Rehearse(t.Context(), tt.Project, job.Spec{Hook: "work"})
		if err != nil || !scheduled || batch.Trigger != job.TriggerRun {
			t.Fatal(batch, scheduled, err)
		}
		until(w, 11)
		tt.Want(t, "chunks", chunks(w), "0..2@3", "2..3@3", "0..2@10", "2..3@10")
		tt.Want(t, "history", history(t, n), "10 succeeded")
		if announced := len(w.Starts("announce")); announced != 2 {
			t.Errorf("then ran %d times, want 2", announced)
		}
		if _, scheduled, _ := n.Rehearse(t.Context(), tt.Project, job.Spec{Hook: "announce"}); scheduled {
			t.Error("a hook with no schedule was rehearsed")
		}
	})
}
