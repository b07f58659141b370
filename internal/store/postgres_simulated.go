package store

import "time"

// Simulate fits a store that has just been opened to a testing/synctest bubble,
// whose time is not a server's, and stands still while anything listens to one.
func (s *Store) Simulate() {
	if d, networked := s.dialect.(*postgres); networked {
		s.dialect = simulated{d}
	}
}

type simulated struct{ *postgres }

func (d simulated) beginWrite(v *View, first func()) time.Time {
	d.postgres.beginWrite(v, first)
	return time.Now()
}

func (simulated) Attend(NodeID, func()) (leave func(), err error) { return func() {}, nil }
