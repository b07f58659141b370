// Package alert says when something keeps going wrong, and when it recovers.
//
// An alert and its notices are stored in the transaction of their cause, so
// there is one of each however many nodes are at work.
package alert

import (
	"math"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// Kind is what an alert is about.
type Kind string

// The kinds of alert. A schedule has the name of its hook.
const (
	Hook     Kind = "hook"
	Queue    Kind = "queue"
	Schedule Kind = "schedule"
	Repo     Kind = "repo"
)

// Subject is one thing of a project. It has at most one open alert.
type Subject struct {
	Project string
	Kind    Kind
	Name    string
}

// Open raises an alert, unless the subject has one. The message must hold no secret.
func Open(tx *engine.Tx, about Subject, message string, phrase job.Phrase) {
	open(tx, about, store.Alert{Message: message, Phrase: phrase})
}

func open(tx *engine.Tx, about Subject, a store.Alert) {
	if about.find(tx) != nil {
		return
	}
	a.Project, a.Kind, a.Subject = about.Project, string(about.Kind), about.Name
	tx.AddAlert(&a)
	announce(tx, &a)
}

// Clear closes the subject's alert, if it has one.
func Clear(tx *engine.Tx, about Subject) { clearWith(tx, about.find(tx), "") }

// Withdraw is Clear for a subject that has been removed.
func Withdraw(tx *engine.Tx, about Subject) {
	clearWith(tx, about.find(tx), " (the "+string(about.Kind)+" has since been removed)")
}

func clearWith(tx *engine.Tx, a *store.Alert, remark string) {
	if a != nil {
		a.Message += remark
		tx.ClearAlert(a)
		announce(tx, a)
	}
}

func (s Subject) find(tx *engine.Tx) *store.Alert {
	return tx.OpenAlert(s.Project, string(s.Kind), s.Name)
}

// Tidy withdraws the alerts about what a project no longer has. It follows
// Tx.Declare, and is told which repos the project has now.
func Tidy(tx *engine.Tx, project string, repos []string) {
	for _, a := range tx.Alerts(project, job.AlertOpen, store.Never(), math.MaxInt32) {
		about := Subject{project, Kind(a.Kind), a.Subject}
		if !about.exists(tx, repos) {
			Withdraw(tx, about)
		}
	}
	tx.ForgetFailuresOfGoneHooks()
}

func (s Subject) exists(tx *engine.Tx, repos []string) bool {
	switch name := store.Qualify(s.Project, s.Name); s.Kind {
	case Repo:
		return slices.Contains(repos, s.Name)
	case Queue:
		return !tx.Queue(name).Retired
	default:
		_, declared := tx.Hooks()[name]
		return declared
	}
}

// announce queues the project's alert hooks ahead of other work. A hook hears
// of one subject in order, so a recovery never overtakes its alert.
func announce(tx *engine.Tx, a *store.Alert) {
	if a.Silent {
		return
	}
	alert := a.Public()
	title := a.Kind + " " + a.Subject + ": alert " + alert.State
	var notices []job.Spec
	for name, hook := range tx.Hooks() {
		if project, name := store.Unqualify(name); hook.OnAlert && project == a.Project {
			notices = append(notices, job.Spec{
				Hook: name, Title: title, Chain: "alert " + a.Kind + " " + a.Subject,
				Priority: job.MaxPriority, Origin: job.Origin{Cause: &job.Cause{Alert: &alert}},
			})
		}
	}
	if len(notices) == 0 {
		return
	}
	slices.SortFunc(notices, func(a, b job.Spec) int { return strings.Compare(a.Hook, b.Hook) })
	// Declared hooks and a small event leave nothing to refuse.
	_, _ = tx.Submit(engine.Submission{Project: a.Project, Trigger: job.TriggerAlert, Title: title, Jobs: engine.Specs(notices...)})
}
