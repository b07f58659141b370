package app

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/trigger/plan"
	"github.com/ecluse/ecluse/retry"
)

// repos opens the repositories of one project.
type repos struct {
	project *config.Project
	mirrors string
}

func (a *App) repos(project *config.Project) repos {
	return repos{project: project, mirrors: a.dir.Join("mirrors", project.Name)}
}

func (r repos) open(name string) (*gitrepo.Repo, error) {
	repo := r.project.Repos[name]
	if repo == nil {
		return nil, problem.Undeclared("repo", "project %q has no repo %q%s",
			r.project.Name, name, spelling.Suggest(name, slices.Sorted(maps.Keys(r.project.Repos))))
	}
	if repo.Unset != nil {
		return nil, repo.Unset
	}
	return r.git(repo), nil
}

func (r repos) git(repo *config.Repo) *gitrepo.Repo {
	return gitrepo.New(gitrepo.Source{Name: repo.Name, URL: repo.URL, Token: repo.Token, Mirror: filepath.Join(r.mirrors, repo.Name+".git")})
}

// Dir implements command.Repos.
func (r repos) Dir(ctx context.Context, name, commit string) (string, error) {
	repo, err := r.open(name)
	if err != nil {
		return "", err
	}
	if r.project.Repos[name].Local {
		return repo.Dir(), nil // nothing can be fetched, so no job should pay for a run of git
	}
	return repo.Dir(), judgeFetch(repo.Need(ctx, commit))
}

// Checkout implements command.Repos.
func (r repos) Checkout(ctx context.Context, name, commit, into string) error {
	repo, err := r.open(name)
	if err != nil {
		return err
	}
	return judgeFetch(repo.Checkout(ctx, commit, into))
}

// at opens a repo in which a commit can be read.
func (r repos) at(ctx context.Context, name, commit string) (*gitrepo.Repo, error) {
	repo, err := r.open(name)
	if err != nil {
		return nil, err
	}
	return repo, judgeFetch(repo.Need(ctx, commit))
}

// tip fetches a branch, or for "" the default one.
func (r repos) tip(ctx context.Context, name, branch string) (_ *gitrepo.Repo, commit string, _ error) {
	repo, err := r.open(name)
	if err != nil {
		return nil, "", err
	}
	refs, err := repo.Sync(ctx)
	if err != nil {
		return nil, "", judgeFetch(err)
	}
	ref, err := plan.FindBranch(repo, refs, branch)
	return repo, refs.Tip(ref), err
}

// judgeFetch gives a repo that is out of reach another attempt.
func judgeFetch(err error) error {
	if problem.KindOf(err) == problem.Unavailable {
		return retry.Transient(err)
	}
	return err
}
