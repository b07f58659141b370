package app

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ecluse/ecluse/internal/action/command"
	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/action/notify"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

func (a *App) action(c *catalog, project *config.Project, hook *config.Hook, commands command.Options) (job.Action, error) {
	switch unset := c.unset(hook); {
	case unset != nil:
		return standIn(hook, unset), nil //nolint:nilerr // The error is for the jobs that need the hook.
	case hook.Agent != nil:
		return a.agent(project, hook), nil
	case hook.Index != nil:
		return a.index(project, hook), nil
	case hook.Notify != nil:
		return notify.New(project, hook, a.client)
	case hook.HTTP != nil:
		return httpcall.New(project, hook, a.client)
	default:
		commands.QueueRetry = c.queue(hook.Queue).Retry
		return onDemand(sync.OnceValue(func() job.Action { return command.New(project, hook, commands) })), nil
	}
}

// onDemand makes its action at the first attempt. Most hooks never run in a given process.
type onDemand func() job.Action

func (action onDemand) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	return action().Run(ctx, attempt)
}

// wayBack leads a hook that calls ecluse to these files, this data and this
// database, where the defaults in its folder would not.
func (a *App) wayBack(c *catalog, project *config.Project) map[string]string {
	usual := filepath.Join(project.Dir, config.FileName)
	if len(c.projects) == 1 && project.File == usual && string(a.dir) == datadir.Default(usual) && a.options.Database == "" {
		return nil
	}
	var files []string
	for _, loaded := range c.projects {
		files = append(files, loaded.File)
	}
	variables := map[string]string{"ECLUSE_CONFIG": strings.Join(files, string(filepath.ListSeparator)), "ECLUSE_DATA": string(a.dir)}
	if a.options.Database != "" {
		variables["ECLUSE_DATABASE"] = store.Public(a.options.Database)
	}
	return variables
}

// standIn is nil for an alert hook, whose notices wait for a process that can send them.
func standIn(hook *config.Hook, unset error) job.Action {
	if hook.On.Alert != nil {
		return nil
	}
	return unrunnable{unset}
}

// unrunnable stands for a hook that lacks a variable, should a spawn or a cancel reach it.
type unrunnable struct{ reason error }

func (u unrunnable) Run(context.Context, job.Attempt) (json.RawMessage, error) { return nil, u.reason }
