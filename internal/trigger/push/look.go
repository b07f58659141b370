// Package push turns the moves of a repo's refs into jobs. A webhook, a poll and
// a post-receive hook all lead to Look, which compares the refs with those last
// seen, and moves those in the transaction that makes the jobs count.
package push

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/secret"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/alert"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// Target is a repo of a project.
type Target struct {
	Project *config.Project
	Repo    *config.Repo
	Git     *gitrepo.Repo
}

func (t Target) key() string { return store.Qualify(t.Project.Name, t.Repo.Name) }

func (t Target) subject() alert.Subject {
	return alert.Subject{Project: t.Project.Name, Kind: alert.Repo, Name: t.Repo.Name}
}

// alertAfter is how many looks in a row must fail, so that a blip wakes nobody.
const alertAfter = 3

// errOvertaken means that another look moved the seen refs first.
var errOvertaken = errors.New("another look got there first")

// Look queues the jobs for whatever has been pushed since the last look, and
// records how it went. After a failure the seen refs have not moved, so the next
// look finds the same commits. Any number of processes may look at once.
func Look(ctx context.Context, e *engine.Engine, target Target) (service.Look, error) {
	for {
		l := &look{Target: target, engine: e, result: service.Look{Project: target.Project.Name, Repo: target.Repo.Name}}
		switch err := l.run(ctx); {
		case errors.Is(err, errOvertaken):
			// This look may have seen more than that one.
		case err != nil && ctx.Err() == nil:
			return l.result, errors.Join(err, e.Do(ctx, func(tx *engine.Tx) error { return l.failed(tx, err) }))
		default:
			return l.result, err
		}
	}
}

// look is one try at a Look.
type look struct {
	Target
	engine *engine.Engine
	// asked is when a look had last been asked for, as this one began.
	asked  time.Time
	last   store.Sight
	result service.Look
}

func (l *look) run(ctx context.Context) error {
	// The store is read before git. The other way round, refs that another node
	// stored in between would make these look like a push backwards.
	err := l.engine.Store().Read(ctx, func(v *store.View) error {
		l.asked, l.last = v.RepoHealth(l.key()).Asked, v.Sight(l.key())
		return nil
	})
	if err != nil {
		return err
	}
	listed, err := l.Git.List(ctx)
	if err != nil {
		return err
	}
	switch {
	case l.last.Version == 0:
		// Stored before the first fetch, so that a push during it is not missed.
		l.result.First = true
		return l.engine.Do(ctx, l.moveTo(listed, nil))
	case l.last.Source == digest(l.Repo.URL) && l.last.Digest == digestRefs(listed),
		// A repo that is being restored is empty for a while; forgetting its refs
		// would make all of its history new.
		len(listed.IDs) == 0:
		return l.engine.Do(ctx, l.succeeded)
	default:
		return l.catchUp(ctx, listed)
	}
}

func (l *look) catchUp(ctx context.Context, refs gitrepo.Refs) error {
	stored, err := l.engine.Store().Get(ctx, func(v *store.View) []byte { return v.SeenRefs(l.key()) })
	if err != nil {
		return err
	}
	seen, hooks := decodeSeen(stored), plan.Hooks(l.Project, l.Repo.Name)
	if len(hooks) == 0 {
		return l.engine.Do(ctx, l.moveTo(refs, seen))
	}
	if refs, err = l.Git.CatchUp(ctx, refs); err != nil {
		return err
	}
	if l.last.Source != digest(l.Repo.URL) {
		related, err := sharesHistory(ctx, l.Git, seen, refs)
		if err != nil {
			return err
		}
		if l.result.First = !related; l.result.First {
			return l.engine.Do(ctx, l.moveTo(refs, nil))
		}
	}
	move := l.moveTo(refs, seen)
	receipt, err := l.engine.SubmitBatch(ctx, engine.Submission{
		Project: l.Project.Name, Trigger: job.TriggerPush, Title: title(l.Repo.Name, seen, refs), DropEmpty: true,
		Jobs: plan.Pushed(ctx, l.Git, hooks, seen, refs),
		Seal: func(tx *engine.Tx, _ job.BatchID) error { return move(tx) },
	})
	if receipt.Batch.ID != 0 {
		l.result.Batch = &receipt.Batch
	}
	return err
}

// moveTo returns the work that replaces the seen refs.
func (l *look) moveTo(refs gitrepo.Refs, seen seenRefs) func(tx *engine.Tx) error {
	next := store.Sight{Version: l.last.Version + 1, Source: digest(l.Repo.URL), Digest: digestRefs(refs)}
	encoded := seen.movedTo(refs, time.Now()).encode()
	return func(tx *engine.Tx) error {
		if !tx.SwapSight(l.key(), next, encoded) {
			return errOvertaken
		}
		return l.succeeded(tx)
	}
}

func (l *look) succeeded(tx *engine.Tx) error {
	tx.LookSucceeded(l.key(), l.asked)
	alert.Clear(tx, l.subject())
	return nil
}

func (l *look) failed(tx *engine.Tx, cause error) error {
	reason := secret.NewMasker(l.Project.Secrets...).Text(strings.ToValidUTF8(cause.Error(), "?"))
	if tx.LookFailed(l.key(), reason); tx.RepoHealth(l.key()).Failures >= alertAfter {
		alert.Open(tx, l.subject(), reason, job.Phrase{Code: "alert.repo"}.With("detail", reason))
	}
	return nil
}

// sharesHistory tells a repo that has moved to a new url from a different repo.
// It compares the first branch that both have.
func sharesHistory(ctx context.Context, repo *gitrepo.Repo, seen seenRefs, refs gitrepo.Refs) (bool, error) {
	for _, ref := range refs.Branches() {
		if old := seen[ref].ID; old != "" {
			known, err := repo.Known(ctx, []string{old})
			if err != nil || !known[old] {
				return false, err
			}
			return repo.Related(ctx, old, refs.IDs[ref])
		}
	}
	return false, nil
}
