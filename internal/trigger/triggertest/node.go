package triggertest

import (
	"context"
	"sync"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/store/storetest"
	"github.com/ecluse/ecluse/internal/trigger/alert"
	"github.com/ecluse/ecluse/internal/trigger/schedule"
)

// Secret is a value that the project takes from the environment.
const Secret = "/srv/private"

// Node is one process of a world.
type Node struct {
	*local.Service
	*schedule.Scheduler
	Engine *engine.Engine
	// Stop closes the node without waiting for its attempts.
	Stop  func()
	world *World
}

type oneProject struct{}

func (oneProject) Resolve(string) (string, error) { return Project, nil }
func (oneProject) Ready(_, _ string) error        { return nil }

// Open starts a node. With engine.AllWork it is a server, and fires schedules.
func (w *World) Open(scope engine.Scope) *Node {
	e := Must(engine.Open(w.t.Context(), storetest.Open(w.t, w.database), engine.Options{
		Scope: scope, Observers: []engine.Observer{alert.Observer{}, schedule.Observer{Now: w.Now}},
	}))
	n := &Node{Service: local.New(e, oneProject{}), Scheduler: schedule.New(e, oneProject{}, schedule.Options{Now: w.Now}), Engine: e, world: w}
	ctx, cancel := context.WithCancel(context.Background())
	var firing sync.WaitGroup
	n.Stop = func() {
		cancel()
		firing.Wait()
		if err := e.Close(ctx); err != nil {
			w.t.Error(err)
		}
	}
	w.t.Cleanup(n.Stop)
	if n.Reload(); scope == engine.AllWork {
		firing.Go(func() { n.Fire(ctx) })
	}
	return n
}

// Reload declares what the world's file says now.
func (n *Node) Reload() {
	w := n.world
	err := n.Engine.Do(w.t.Context(), func(tx *engine.Tx) error {
		tx.Declare(engine.Project{Name: Project, Queues: w.Queues, Hooks: w.Hooks})
		alert.Tidy(tx, Project, w.Repos)
		return n.Declare(tx, schedule.Project{
			Name: Project, Timezone: "Europe/Paris", Schedules: w.Schedules, History: w.History, Secrets: []string{Secret},
		})
	})
	if err != nil {
		w.t.Fatal(err)
	}
}
