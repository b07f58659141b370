package app

import (
	"context"
	"maps"
	"slices"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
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
		return nil, problem.New(problem.NotFound, "project %q has no repo %q%s",
			r.project.Name, name, spelling.Suggest(name, slices.Sorted(maps.Keys(r.project.Repos))))
	}
	if repo.Unset != nil {
		return nil, repo.Unset
	}
	return r.git(repo), nil
}

func (r repos) git(repo *config.Repo) *gitrepo.Repo {
	return gitrepo.New(gitrepo.Source{Name: repo.Name, URL: repo.URL, Token: repo.Token, Mirror: r.mirrors + "/" + repo.Name + ".git"})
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
	return repo.Dir(), repo.Need(ctx, commit)
}

// Checkout implements command.Repos.
func (r repos) Checkout(ctx context.Context, name, commit, into string) error {
	repo, err := r.open(name)
	if err != nil {
		return err
	}
	return repo.Checkout(ctx, commit, into)
}
