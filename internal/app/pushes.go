package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/trigger/push"
)

// firstLookWait bounds how long a slow repo can delay a server's start.
const firstLookWait = 3 * time.Second

// watchRepos returns once the repos have had their first look, so that a push
// to a server that says it is ready is not taken for part of a first sight.
func (a *App) watchRepos(ctx context.Context) {
	a.pushes = push.NewWatcher(a.engine, a.options.Logger)
	a.Go(func(ctx context.Context) {
		<-ctx.Done()
		a.pushes.Close()
	})
	a.rewatchRepos()
	waiting, stop := context.WithTimeout(ctx, firstLookWait)
	defer stop()
	a.pushes.AwaitFirstLooks(waiting)
}

func (a *App) rewatchRepos() { a.pushes.Watch(a.targets(a.loaded.Load().projects)) }

func (a *App) targets(projects []*config.Project) (targets []push.Target) {
	for _, project := range projects {
		for _, name := range slices.Sorted(maps.Keys(project.Repos)) {
			repo := project.Repos[name]
			targets = append(targets, push.Target{Project: project, Repo: repo, Git: a.repos(project).git(repo)})
		}
	}
	return targets
}

// WebhookSecret implements forge.Repos. Anyone may call it, so it suggests no name.
func (a *App) WebhookSecret(projectName, name string) (string, error) {
	project, err := a.loaded.Load().project(projectName)
	if err != nil || project.Repos[name] == nil {
		return "", problem.New(problem.NotFound, "there is no such project and repo: check both names in the webhook's address")
	}
	return project.Repos[name].WebhookSecret, nil
}

// AskLook implements forge.Repos, for a server.
func (a *App) AskLook(ctx context.Context, project, repo string) error {
	return a.pushes.Ask(ctx, project, repo)
}

// Push implements service.Pushes.
func (a *App) Push(ctx context.Context, request service.PushRequest) (looks []service.Look, err error) {
	targets, err := a.pushedTo(ctx, request)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, target := range targets {
		if target.Repo.Unset != nil {
			failures = append(failures, target.Repo.Unset)
			continue
		}
		look, err := push.Look(ctx, a.engine, target)
		if err != nil && a.pushes != nil {
			// The server keeps trying, also when the caller has hung up.
			err = errors.Join(err, a.AskLook(context.WithoutCancel(ctx), look.Project, look.Repo))
		}
		looks, failures = append(looks, look), append(failures, err)
	}
	return looks, errors.Join(failures...)
}

func (a *App) pushedTo(ctx context.Context, request service.PushRequest) ([]push.Target, error) {
	loaded := a.loaded.Load()
	projects := loaded.projects
	if request.Project != "" {
		project, err := loaded.project(request.Project)
		if err != nil {
			return nil, err
		}
		projects = []*config.Project{project}
	}
	all := a.targets(projects)
	var names []string
	var chosen []push.Target
	for _, target := range all {
		names = append(names, target.Repo.Name)
		if target.Repo.Name == request.Repo || request.Repo == "" && request.Path != "" && target.Git.Holds(ctx, request.Path) {
			chosen = append(chosen, target)
		}
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case len(all) == 0:
		return nil, problem.New(problem.Invalid, "no repo is watched: add one under repos in the project file")
	case request.Repo != "":
		return nil, problem.Undeclared("repo", "there is no repo %q%s", request.Repo, spelling.Suggest(request.Repo, names))
	case len(all) == 1:
		return all, nil
	default:
		return nil, problem.InField("repo", problem.New(problem.Invalid,
			"no repo has this folder as its url: name the one that was pushed to (%s)", strings.Join(names, ", ")))
	}
}
