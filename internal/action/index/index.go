// Package index is the index action: it makes a vector index equal to a
// branch's present tip.
//
// A run has three steps, and each leaves a state from which any later run can
// go on. It stores the chunks of the files that differ from the manifest, embeds
// the texts that have no vector, and drops the vectors that no chunk uses. A
// vector is found by its text's digest, so it survives a rename, and an edit
// elsewhere in its file.
package index

import (
	"context"
	"encoding/json"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/secret"
)

// Options are what an index needs from the process.
type Options struct {
	// DefaultFile holds an index whose hook names no place.
	DefaultFile string
	// Tip fetches a branch, or for "" the default one.
	Tip func(ctx context.Context, repo, branch string) (_ *gitrepo.Repo, commit string, _ error)
	// Client calls the hook's gateway with a token.
	Client func(token string) model.Client
	// Limits are those in force on that gateway's queue.
	Limits func(ctx context.Context) (gate.Limits, error)
	// StandBy stops an attempt's timeout, and lends its slot to gateway calls, until resume.
	StandBy func(attempt job.Attempt) (resume func())
}

// Action keeps one index.
type Action struct {
	spec    *config.Index
	hook    string
	options Options
	masker  secret.Masker
}

// New returns the action of a hook whose Index is set.
func New(project *config.Project, hook *config.Hook, options Options) *Action {
	return &Action{spec: hook.Index, hook: hook.Name, options: options, masker: secret.NewMasker(project.Secrets...)}
}

// Summary is a run's result: what the whole index now holds.
type Summary struct {
	Commit string `json:"commit"`
	Files  int64  `json:"files"`
	Chunks int64  `json:"chunks"`
	// Skipped counts files by the reason for which they are left out.
	Skipped map[string]int64 `json:"skipped"`
}

// run is one attempt, which holds the index's lock.
type run struct {
	*Action
	attempt job.Attempt
	db      *database
	about   about
	repo    *gitrepo.Repo
	commit  string
}

// Run implements job.Action.
func (a *Action) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	attempt.Started()
	r := &run{Action: a, attempt: a.masker.Attempt(attempt)}
	summary, err := r.update(ctx)
	if err != nil {
		return nil, a.masker.Error(err)
	}
	return json.Marshal(summary)
}

func (r *run) update(ctx context.Context) (summary Summary, err error) {
	if r.db, err = r.open(ctx); err != nil {
		return summary, err
	}
	defer r.db.close()
	if err := r.takeTurn(ctx); err != nil {
		return summary, err
	}
	// The tip is read under the lock, so a slow job cannot put back an older one.
	if r.repo, r.commit, err = r.options.Tip(ctx, r.spec.Repo, r.spec.Branch); err != nil {
		return summary, err
	}
	for _, step := range []func(context.Context) error{r.adoptSettings, r.storeChanges, r.embedMissing, r.finish} {
		if err := step(ctx); err != nil {
			return summary, err
		}
	}
	summary, err = r.db.summarise(ctx)
	summary.Commit = r.commit
	return summary, err
}

func (r *run) takeTurn(ctx context.Context) error {
	resume := func() {}
	defer func() { resume() }()
	return r.db.lock(ctx, func() {
		r.attempt.Progress(job.Progress{Step: "wait", Message: "another job is updating this index"})
		resume = r.options.StandBy(r.attempt)
	})
}

// adoptSettings drops what was made under other settings.
func (r *run) adoptSettings(ctx context.Context) (err error) {
	if r.about, err = r.db.createOrRead(ctx); err != nil {
		return err
	}
	embedder := model.Embedder{Model: r.spec.Model, Dimensions: r.spec.Dimensions}
	var stale []string
	if r.about.embedder != embedder {
		if r.about.length > 0 {
			job.Note(r.attempt, "the model or its dimensions have changed, so every chunk is embedded again")
		}
		r.about.embedder, r.about.length = embedder, 0
		stale = append(stale, "DELETE FROM {vectors}")
	}
	if r.about.chunkBytes != r.spec.ChunkBytes {
		r.about.chunkBytes = r.spec.ChunkBytes
		stale = append(stale, "DELETE FROM {chunks}", "DELETE FROM {files}")
	}
	if stale == nil {
		return nil
	}
	return r.change(ctx, func(w *writer) {
		for _, statement := range stale {
			w.exec(statement)
		}
	})
}

// change writes a part of the work, after which the index equals no commit.
func (r *run) change(ctx context.Context, work func(*writer)) error {
	r.about.commit = ""
	return r.db.write(ctx, func(w *writer) {
		work(w)
		w.saveAbout(r.about)
	})
}

// count adds to the job's counts. The index itself tells the next attempt where
// to go on: the checkpoint is what makes that attempt keep the counts.
func (r *run) count(counts job.Counts) error {
	for name, n := range counts {
		r.attempt.Count(name, n)
	}
	return r.attempt.Checkpoint(json.RawMessage(`{"commit":"` + r.commit + `"}`))
}

func (r *run) finish(ctx context.Context) error {
	if r.about.commit == r.commit {
		return nil
	}
	r.about.commit = r.commit
	return r.db.write(ctx, func(w *writer) {
		w.exec("DELETE FROM {vectors} WHERE NOT EXISTS (SELECT 1 FROM {chunks} c WHERE c.digest = {vectors}.digest)")
		w.saveAbout(r.about)
	})
}
