// Package service is what a user can do. The command line and the HTTP API
// know nothing else: it is implemented once over the engine, and once as a
// client of a server. Refusals are *problem.Error values.
//
// Wherever a request names a project, an empty name means the only one loaded.
package service

// Service is every operation, grouped by subject.
type Service interface {
	Submitter
	Pushes
	Reader
	Searcher
	Controller
	Watcher
	Queues
	Projects
	Schedules
	Alerts
	Charts
	Sheets
	Auditor
	Archives
	Tokens
}
