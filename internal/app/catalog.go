package app

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/action/command"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/store"
)

// catalog is the project files as of one moment. It is never changed.
type catalog struct {
	projects []*config.Project
	// routes are the gateways, by the qualified names of their queues.
	routes map[string]route
	// refused is set when a later edit was not taken.
	refused bool
}

func (a *App) read() (*catalog, error) {
	projects, err := config.LoadAll(a.options.Configs, a.options.LookupEnv)
	if err != nil {
		return nil, err
	}
	for _, project := range projects {
		if err := project.Complete(); err != nil && a.options.Serve {
			return nil, err
		}
	}
	return &catalog{projects: projects, routes: routes(projects)}, nil
}

// project finds a project by name. An empty name means the only one.
func (c *catalog) project(name string) (*config.Project, error) {
	var names []string
	for _, project := range c.projects {
		if project.Name == name || name == "" && len(c.projects) == 1 {
			return project, nil
		}
		names = append(names, project.Name)
	}
	if name == "" {
		return nil, problem.New(problem.Invalid, "several projects are loaded (%s): choose one with --project", strings.Join(names, ", "))
	}
	return nil, problem.Undeclared("project", "there is no project %q%s", name, spelling.Suggest(name, names))
}

// queue finds a queue by its qualified name, which the files have been checked to hold.
func (c *catalog) queue(qualified string) *config.Queue {
	owner, name := store.Unqualify(qualified)
	project, _ := c.project(owner)
	return project.Queues[name]
}

// unset is the error for the variables that a hook's action lacks, or the gateway that it calls.
func (c *catalog) unset(hook *config.Hook) error {
	if hook.Unset != nil || hook.Via == "" {
		return hook.Unset
	}
	return c.queue(hook.Via).Unset
}

func findHook(project *config.Project, name string) (*config.Hook, error) {
	if hook := project.Hooks[name]; hook != nil {
		return hook, nil
	}
	return nil, problem.Undeclared("hook", "project %q has no hook %q%s",
		project.Name, name, spelling.Suggest(name, slices.Sorted(maps.Keys(project.Hooks))))
}

// Resolve implements local.Catalog.
func (a *App) Resolve(name string) (string, error) {
	project, err := a.loaded.Load().project(name)
	if err != nil {
		return "", err
	}
	return project.Name, nil
}

// Ready implements local.Catalog: the hook and its follow-ups have all their variables.
func (a *App) Ready(projectName, name string) error {
	c := a.loaded.Load()
	project, err := c.project(projectName)
	if err != nil {
		return err
	}
	needed := []string{name}
	for i := 0; i < len(needed); i++ {
		hook, err := findHook(project, needed[i])
		if err != nil {
			return err
		}
		if err := c.unset(hook); err != nil {
			return err
		}
		for _, next := range []string{hook.Then, hook.OnCancel, hook.OnFailure} {
			if next != "" && !slices.Contains(needed, next) {
				needed = append(needed, next)
			}
		}
	}
	return nil
}

// keeps says how long each project's finished work stays in the store.
func (a *App) keeps() map[string]time.Duration {
	keeps := map[string]time.Duration{}
	for _, project := range a.loaded.Load().projects {
		keeps[project.Name] = project.Keep
	}
	return keeps
}

// declare makes a catalog the one in force, or changes nothing.
func (a *App) declare(ctx context.Context, next *catalog) error {
	var declared []engine.Project
	for _, project := range next.projects {
		translated, err := a.translate(next, project)
		if err != nil {
			return err
		}
		declared = append(declared, translated)
	}
	if last := a.loaded.Load(); last != nil {
		for _, project := range last.projects {
			if _, gone := next.project(project.Name); gone != nil {
				declared = append(declared, engine.Project{Name: project.Name})
			}
		}
	}
	err := a.engine.Do(ctx, func(tx *engine.Tx) error {
		for _, project := range declared {
			tx.Declare(project)
			if err := a.declareTriggers(tx, next, project.Name); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.loaded.Store(next)
	return nil
}

func (a *App) translate(c *catalog, project *config.Project) (engine.Project, error) {
	declared := engine.Project{
		Name: project.Name, Digest: project.Digest, Queues: map[string]engine.Queue{}, Hooks: map[string]engine.Hook{},
	}
	for name, queue := range project.Queues {
		declared.Queues[name] = engine.Queue{Limits: queue.Limits, Gateway: queue.Upstream != nil}
	}
	commands := command.Options{Warden: a.warden, Repos: a.repos(project), Env: a.wayBack(c, project), Gateway: a.gatewayOf(c, project)}
	for name, hook := range project.Hooks {
		action, err := a.action(c, project, hook, commands)
		if err != nil {
			return declared, err
		}
		declared.Hooks[name] = engine.Hook{
			Action: action, Queue: hook.Queue, InheritQueue: !hook.QueueNamed, Retry: c.retryOf(hook).Policy, Timeout: hook.Timeout,
			Then: hook.Then, OnCancel: hook.OnCancel, OnFailure: hook.OnFailure,
			AlertAfter: hook.AlertAfter, OnAlert: hook.On.Alert != nil,
		}
	}
	return declared, nil
}

func (c *catalog) retryOf(hook *config.Hook) config.Retry {
	return hook.Retry.Over(c.queue(hook.Queue).Retry)
}
