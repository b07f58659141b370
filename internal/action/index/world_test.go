package index_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/action/index"
	"github.com/ecluse/ecluse/internal/action/index/indextest"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/model/modeltest"
)

// world is a repo, a provider and an index.
type world struct {
	*testing.T
	repo     *gittest.Repo
	provider *modeltest.Provider
	spec     config.Index
	// postgres is empty for SQLite.
	postgres string
	waiting  chan struct{}
	tables   *atomic.Int64
}

func (w world) with(options modeltest.Options) world {
	w.repo, w.provider, w.waiting = gittest.New(w.T), modeltest.New(w.T, options), make(chan struct{}, 10)
	w.spec = config.Index{Model: "small", ChunkBytes: 200, MaxFileBytes: 5000, Batch: 3}
	return w.elsewhere()
}

// elsewhere is the same world with a new, empty index.
func (w world) elsewhere() world {
	if w.postgres == "" {
		w.spec.File = filepath.Join(w.TempDir(), "a folder", "index.db")
	} else {
		w.spec.Postgres, w.spec.Table = w.postgres, fmt.Sprint("index", w.tables.Add(1))
	}
	return w
}

func (w world) place() indextest.Place {
	if w.postgres == "" {
		return indextest.File(w.spec.File)
	}
	return indextest.Place{Driver: "pgx", Address: w.postgres, Prefix: w.spec.Table + "_"}
}

func (w world) action() *index.Action {
	repo := gitrepo.New(gitrepo.Source{Name: "app", URL: w.repo.Dir})
	return index.New(&config.Project{}, &config.Hook{Name: "reindex", Index: &w.spec}, index.Options{
		Tip: func(ctx context.Context, _, _ string) (*gitrepo.Repo, string, error) {
			refs, err := repo.List(ctx)
			return repo, refs.Tip("refs/heads/main"), err
		},
		Client: func(string) model.Client { return w.provider.Client() },
		Limits: func(context.Context) (gate.Limits, error) { return gate.Limits{Concurrency: 2}, nil },
		StandBy: func(job.Attempt) func() {
			w.waiting <- struct{}{}
			return func() {}
		},
	})
}

func (w world) try(ctx context.Context) (summary index.Summary, counts job.Counts, _ error) {
	attempt := jobtest.New(job.Event{})
	result, err := w.action().Run(ctx, attempt)
	if err == nil {
		err = json.Unmarshal(result, &summary)
	}
	return summary, attempt.Record().Counts, err
}

func (w world) run() (index.Summary, job.Counts) {
	w.Helper()
	summary, counts, err := w.try(w.Context())
	if err != nil {
		w.Fatal(err)
	}
	return summary, counts
}

func (w world) equal(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w world) checkFresh() {
	w.Helper()
	fresh := w.elsewhere()
	fresh.provider = modeltest.New(w.T, modeltest.Options{})
	fresh.run()
	w.equal("the index, against one built afresh", w.place().Dump(w.T), fresh.place().Dump(w.T))
}

// pages commits n files, each of one chunk of its own.
func (w world) pages(n int) {
	for i := range n {
		w.repo.Write(fmt.Sprintf("%d.md", i), fmt.Sprintf("Page %d\n", i))
	}
	w.repo.Commit("pages")
}
