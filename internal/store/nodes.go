package store

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
)

// NodeID names one run of one process.
type NodeID int64

// Node is a process that runs jobs, makes gateway calls or fills a batch.
type Node struct {
	ID NodeID
	// Seen is its last heartbeat. In a Tx it is as of the last RereadNodes.
	Seen time.Time
	Profile
}

// Profile is what a node tells the others about itself.
type Profile struct {
	Name string `json:"name"`
	// Lease is how long it may be silent before it is taken for dead.
	Lease time.Duration `json:"lease,omitempty"`
	// Digests identify the definitions that it loaded, by project.
	Digests map[string]string `json:"digests,omitempty"`
	// Hooks are the qualified names of those that it can run, sorted.
	Hooks []string `json:"hooks,omitempty"`
	// All is set for a server. Any other node runs only these batches and lanes.
	All     bool          `json:"all,omitempty"`
	Batches []job.BatchID `json:"batches,omitempty"`
	Lanes   []LaneID      `json:"lanes,omitempty"`
}

// Serves reports whether the node would run a lane's jobs.
func (p *Profile) Serves(lane *Lane) bool {
	if !p.All && !slices.Contains(p.Batches, lane.Batch) && !slices.Contains(p.Lanes, lane.ID) {
		return false
	}
	_, known := slices.BinarySearch(p.Hooks, lane.HookName())
	return known
}

// Nodes lists the nodes that have not left or been found dead.
func (v *View) Nodes() []Node {
	return v.list(func(n *Node) []any { return []any{&n.ID, moment(&n.Seen), decoded(&n.Profile)} },
		"SELECT id, seen, profile FROM nodes ORDER BY id")
}

// Nodes lists the nodes that have not left or been found dead.
func (tx *Tx) Nodes() []Node {
	if tx.catalog.nodes == nil {
		tx.catalog.nodes = new(tx.View.Nodes())
	}
	return *tx.catalog.nodes
}

// PutNode stores a node's profile, as seen now.
func (tx *Tx) PutNode(id NodeID, profile Profile) {
	tx.send(`INSERT INTO nodes VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, profile = excluded.profile`,
		id, stamp(tx.Now), tx.encode(profile))
	tx.changeCatalog()
}

// Beat records that a node is alive.
func (tx *Tx) Beat(id NodeID) {
	tx.send("UPDATE nodes SET seen = ? WHERE id = ?", stamp(tx.Now), id)
}

// RereadNodes makes Nodes read the heartbeats afresh.
func (tx *Tx) RereadNodes() { tx.catalog.nodes = nil }

// DeleteNode forgets a node.
func (tx *Tx) DeleteNode(id NodeID) {
	tx.send("DELETE FROM nodes WHERE id = ?", id)
	tx.changeCatalog()
}
