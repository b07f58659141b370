package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/units"
)

// Project is a set of queues and hooks, by their names within it.
type Project struct {
	Name string
	// Digest tells one version of the definitions from another.
	Digest string
	Queues map[string]Queue
	Hooks  map[string]Hook
	// Partial keeps the stored queues and hooks that are not named here.
	Partial bool
}

// Queue is a queue as it is declared.
type Queue struct {
	Limits  gate.Limits
	Gateway bool
}

// Hook is how to run a kind of job.
type Hook struct {
	store.Hook
	// Action is nil for a hook that this engine cannot run.
	Action job.Action
}

// Declare stores projects in place of their earlier definitions, for all nodes.
// The jobs of a hook that has gone are kept, and wait for it to come back.
func (e *Engine) Declare(ctx context.Context, projects ...Project) error {
	return e.Do(ctx, func(tx *Tx) error {
		for _, project := range projects {
			tx.Declare(project)
		}
		return nil
	})
}

// Declare is Engine.Declare within a transaction.
func (tx *Tx) Declare(project Project) {
	tx.declareQueues(project)
	tx.declareHooks(project)
	tx.offer(project)
	for _, lane := range tx.Snapshot().OpenProjectLanes(project.Name) {
		if home := tx.home(&lane); home != lane.Queue {
			tx.Lane(lane.ID).Queue = home
			tx.UnparkLane(lane.ID)
		}
	}
	tx.touchAll()
}

func (tx *Tx) declareQueues(project Project) {
	for name, declared := range project.Queues {
		q := tx.Queue(store.Qualify(project.Name, name))
		if !q.Retired && q.Declared.Equal(declared.Limits) && q.Gateway == declared.Gateway {
			continue
		}
		before, known := q.Limits, !q.Retired
		tx.Reconfigure(q, func() {
			// An override lasts until the file changes that same value.
			maps.DeleteFunc(q.Overrides, func(setting gate.Setting, _ store.Change) bool {
				return !q.Declared.With(setting, declared.Limits).Equal(q.Declared)
			})
			q.Declared, q.Gateway, q.Retired = declared.Limits, declared.Gateway, false
		})
		if known {
			tx.NoteRedefinition("queue.set", project.Name, name, units.LimitsDifference(before, q.Limits))
		}
	}
	if project.Partial {
		return
	}
	for _, stored := range tx.Snapshot().Queues() {
		owner, name := store.Unqualify(stored.Name)
		if _, declared := project.Queues[name]; owner == project.Name && !declared && !stored.Retired && !IsBypass(name) {
			q := tx.Queue(stored.Name)
			tx.Reconfigure(q, func() { q.Retired = true })
		}
	}
}

// Reconfigure applies a change to a queue's settings or gate. The limits in
// force then become the declared ones, but for the settings that are overridden.
func (tx *Tx) Reconfigure(q *store.Queue, change func()) {
	before, held := q.Limits, q.Gate.Held()
	change()
	limits := q.Declared
	for setting := range q.Overrides {
		limits = limits.With(setting, q.Limits)
	}
	q.Limits = limits
	q.Gate.Retune(before, limits)
	tx.SaveSettings(q)
	if before.PerKey.MinDelay > 0 && limits.PerKey.MinDelay == 0 {
		tx.DropGaps(q.Name)
	}
	if before.PerKey != limits.PerKey {
		for _, lane := range tx.Snapshot().OpenLanes(q.Name) {
			tx.UnparkLane(lane.ID)
		}
	}
	tx.noteHold(q, held)
	tx.touch(q.Name)
}

func (tx *Tx) declareHooks(project Project) {
	stored := tx.Hooks()
	for name, hook := range project.Hooks {
		before, known := stored[store.Qualify(project.Name, name)]
		if before != hook.Hook {
			tx.PutHook(store.Qualify(project.Name, name), hook.Hook)
		}
		if known {
			tx.NoteRedefinition("hook.set", project.Name, name, units.HookDifference(before.Retry, hook.Retry, before.Timeout, hook.Timeout))
		}
	}
	for name := range stored {
		if project.drops(name) {
			tx.DeleteHook(name)
		}
	}
}

// drops reports whether declaring the project removes a hook, by its qualified name.
func (p *Project) drops(hook string) bool {
	owner, name := store.Unqualify(hook)
	_, declared := p.Hooks[name]
	return owner == p.Name && !declared && !p.Partial
}

// offer makes this node able to run a project's hooks.
func (tx *Tx) offer(project Project) {
	hooks := map[string]*Hook{}
	maps.Copy(hooks, tx.hooks)
	maps.DeleteFunc(hooks, func(name string, _ *Hook) bool { return project.drops(name) })
	for name, hook := range project.Hooks {
		name = store.Qualify(project.Name, name)
		if delete(hooks, name); hook.Action != nil {
			hooks[name] = &hook
		}
	}
	tx.hooks = hooks
	tx.reprofile(func(p *store.Profile) {
		if !tx.draining {
			p.Hooks = slices.Sorted(maps.Keys(hooks))
		}
		digests := map[string]string{}
		maps.Copy(digests, p.Digests)
		digests[project.Name] = project.Digest
		p.Digests = digests
	})
}

// home is the queue in which a lane belongs, as its hook is now declared.
func (tx *Tx) home(lane *store.Lane) string {
	hook, declared := tx.Hooks()[lane.HookName()]
	if !declared || lane.Aside && hook.InheritQueue && !tx.Queue(lane.Queue).Retired {
		return lane.Queue
	}
	if lane.Trigger == job.TriggerAlert {
		return tx.alertQueue(lane, hook.Queue)
	}
	return hook.Queue
}
