package engine

import "github.com/ecluse/ecluse/internal/store"

// difference is one project as another server and this one have it.
type difference struct {
	node                  store.NodeID
	project, theirs, ours string
}

// reportDifferences warns, once each, of servers that have loaded other definitions than this one.
func (tx *Tx) reportDifferences() {
	e, now := tx.engine, map[difference]bool{}
	for _, peer := range tx.Nodes() {
		for project, theirs := range peer.Digests {
			d := difference{peer.ID, project, theirs, tx.profile.Digests[project]}
			if peer.ID == e.node || !peer.All || !tx.profile.All || d.ours == "" || d.ours == d.theirs {
				continue
			}
			if now[d] = true; !e.writer.differences[d] {
				e.options.Logger.Warn("the project file differs on another node: all keep to the limits that were loaded last",
					"project", project, "node", peer.Name)
			}
		}
	}
	e.writer.differences = now
}
