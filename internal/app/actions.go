package app

import (
	"context"
	"encoding/json"

	"github.com/ecluse/ecluse/internal/action/command"
	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
)

func (a *App) action(c *catalog, project *config.Project, hook *config.Hook) (job.Action, error) {
	switch {
	case hook.Unset != nil:
		return unrunnable{hook.Unset}, nil
	case hook.HTTP != nil:
		return httpcall.New(project, hook, a.client)
	default:
		return command.New(project, hook, command.Options{
			Warden: a.warden, Repos: a.repos(project), QueueRetry: c.queue(hook.Queue).Retry,
		}), nil
	}
}

// unrunnable stands for a hook that lacks a variable, should a spawn or a cancel reach it.
type unrunnable struct{ reason error }

func (u unrunnable) Run(context.Context, job.Attempt) (json.RawMessage, error) { return nil, u.reason }
