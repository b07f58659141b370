package app

import (
	"context"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// noticeWait bounds how long a command stays for the alert hooks that its work has started.
const noticeWait = 10 * time.Second

// sendNotices lets those hooks finish, since no server may come to run them.
func (a *App) sendNotices(ctx context.Context) {
	loaded := a.loaded.Load()
	if loaded == nil {
		return
	}
	var notices []job.Filter
	for _, project := range loaded.projects {
		for name, hook := range project.Hooks {
			if hook.On.Alert != nil && loaded.unset(hook) == nil {
				notices = append(notices, job.Filter{
					Project: project.Name, Hook: name, Trigger: job.TriggerAlert, Since: a.openedAt, States: []job.State{job.Queued, job.Running},
				})
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, noticeWait)
	defer cancel()
	// What is left stays queued.
	_ = a.engine.Await(ctx, func(v *store.View) (bool, error) {
		return !slices.ContainsFunc(notices, func(f job.Filter) bool { return len(v.Select(f, 1)) > 0 }), nil
	})
}
