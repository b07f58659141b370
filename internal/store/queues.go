package store

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

// Queue is a queue's limits, and what has been spent of them.
type Queue struct {
	// Name is qualified.
	Name string
	QueueSettings
	Traffic
	// stored is the traffic as the database has it, to spare a needless write.
	stored json.RawMessage
	dirty  bool
}

// QueueSettings are what the project file and operators have said.
type QueueSettings struct {
	// Limits are those in force: Declared, but for the Overrides.
	Limits    gate.Limits             `json:"limits"`
	Declared  gate.Limits             `json:"declared"`
	Overrides map[gate.Setting]Change `json:"overrides,omitempty"`
	Paused    *Change                 `json:"paused,omitempty"`
	// Gateway is set when the queue forwards calls too.
	Gateway bool `json:"gateway,omitempty"`
	// Retired is set once no project declares the queue.
	Retired bool `json:"retired,omitempty"`
}

// Change is who changed something, when and why.
type Change struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}

// Traffic is the state of a queue's gate over all nodes.
type Traffic struct {
	Gate  gate.State      `json:"gate"`
	Loads map[NodeID]Load `json:"loads,omitempty"`
	Grant Grant           `json:"grant,omitzero"`
	// Callers are the nodes whose gateway calls are waiting, in turn.
	Callers []NodeID `json:"callers,omitempty"`
}

// Load is one node's use of a queue's slots.
type Load struct {
	Held int `json:"held"`
	// Lent counts the held slots whose jobs are waiting on a gateway.
	Lent int `json:"lent,omitempty"`
}

// Grant is one node's sole right to make some starts on a paced queue, until a
// time. Whoever finds it expired counts them all as made at that time.
type Grant struct {
	Node  NodeID    `json:"node"`
	Costs []int64   `json:"costs"`
	Until time.Time `json:"until"`
}

const selectQueues = "SELECT name, settings, traffic, traffic FROM queues"

func (q *Queue) fields() []any {
	return []any{&q.Name, decoded(&q.QueueSettings), decoded(&q.Traffic), raw(&q.stored)}
}

// Queues lists every queue by name.
func (v *View) Queues() []Queue { return v.list((*Queue).fields, selectQueues+" ORDER BY name") }

// Queue returns a queue. One that was never declared is retired.
func (v *View) Queue(name string) *Queue {
	q := &Queue{Name: name, Retired: true}
	v.one(selectQueues+" WHERE name = ?", []any{name}, q.fields()...)
	return q
}

// Queue returns a queue whose traffic is live. Its settings need SaveSettings.
func (tx *Tx) Queue(name string) *Queue {
	q := tx.queues[name]
	if q == nil {
		q = tx.View.Queue(name)
		tx.queues[name] = q
	}
	if !q.dirty {
		q.dirty = true
		tx.dirtyQueues = append(tx.dirtyQueues, q)
	}
	return q
}

// SaveSettings stores a queue's settings, and creates it if need be.
func (tx *Tx) SaveSettings(q *Queue) {
	q.stored = tx.encode(&q.Traffic)
	tx.send(`INSERT INTO queues VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET settings = excluded.settings, traffic = excluded.traffic`,
		q.Name, tx.encode(q.QueueSettings), []byte(q.stored))
}

func (tx *Tx) saveQueues() {
	for _, q := range tx.dirtyQueues {
		if traffic := tx.encode(&q.Traffic); !bytes.Equal(traffic, q.stored) {
			tx.send("UPDATE queues SET traffic = ? WHERE name = ?", traffic, q.Name)
			q.stored = traffic
		}
	}
}
