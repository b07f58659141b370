package store

import (
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/retry"
)

// catalog caches the tables that every transaction reads and few write.
// A nil field has yet to be read.
type catalog struct {
	hooks   map[string]Hook
	nodes   *[]Node
	cancels *[]Cancel
}

func (tx *Tx) changeCatalog() {
	tx.catalogVersion++
	tx.catalog = catalog{}
}

// Qualify is the name of a project's hook or queue in the whole store.
func Qualify(project, name string) string { return project + "/" + name }

// Unqualify undoes Qualify.
func Unqualify(qualified string) (project, name string) {
	project, name, _ = strings.Cut(qualified, "/")
	return project, name
}

// Hook is what any process needs to know to end a hook's jobs, even one that
// cannot run them.
type Hook struct {
	// Queue is qualified. With InheritQueue, a follow-up uses its cause's instead.
	Queue        string       `json:"queue"`
	InheritQueue bool         `json:"inherit_queue,omitempty"`
	Retry        retry.Policy `json:"retry"`
	Then         string       `json:"then,omitempty"`
	OnCancel     string       `json:"on_cancel,omitempty"`
	OnFailure    string       `json:"on_failure,omitempty"`
	// Timeout bounds an attempt. Zero means none.
	Timeout time.Duration `json:"timeout,omitempty"`
	// AlertAfter is how many failures in a row open an alert; zero is the default.
	AlertAfter int `json:"alert_after,omitempty"`
	// OnAlert is set when the hook runs on its project's alerts.
	OnAlert bool `json:"on_alert,omitempty"`
}

// Hooks returns every hook by its qualified name.
func (v *View) Hooks() map[string]Hook {
	hooks := map[string]Hook{}
	var name string
	var hook Hook
	v.scan("SELECT name, rules FROM hooks", nil, []any{&name, decoded(&hook)}, func() bool {
		hooks[name] = hook
		return true
	})
	return hooks
}

// HasHook reports whether a hook is declared.
func (v *View) HasHook(name string) bool {
	return v.one("SELECT 1 FROM hooks WHERE name = ?", []any{name}, new(int))
}

// Hooks returns every hook by its qualified name. The map must not be changed.
func (tx *Tx) Hooks() map[string]Hook {
	if tx.catalog.hooks == nil {
		tx.catalog.hooks = tx.View.Hooks()
	}
	return tx.catalog.hooks
}

// PutHook stores a hook under its qualified name.
func (tx *Tx) PutHook(name string, hook Hook) {
	tx.send("INSERT INTO hooks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET rules = excluded.rules", name, tx.encode(hook))
	tx.changeCatalog()
}

// DeleteHook forgets a hook, and keeps its jobs.
func (tx *Tx) DeleteHook(name string) {
	tx.send("DELETE FROM hooks WHERE name = ?", name)
	tx.changeCatalog()
}

// Cancel is a request that is still being carried out.
type Cancel struct {
	ID int64
	// Filter selects what is left of it.
	Filter job.Filter
}

// Cancels lists the requests still being carried out, oldest first.
func (v *View) Cancels() []Cancel {
	return v.list(func(c *Cancel) []any { return []any{&c.ID, decoded(&c.Filter)} },
		"SELECT id, selection FROM cancels ORDER BY id")
}

// Cancels lists the requests still being carried out, oldest first.
func (tx *Tx) Cancels() []Cancel {
	if tx.catalog.cancels == nil {
		tx.catalog.cancels = new(tx.View.Cancels())
	}
	return *tx.catalog.cancels
}

// PutCancel stores what is left of a request.
func (tx *Tx) PutCancel(c Cancel) {
	tx.send("INSERT INTO cancels VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET selection = excluded.selection",
		c.ID, tx.encode(c.Filter))
	tx.changeCatalog()
}

// DeleteCancel forgets a request that has been carried out.
func (tx *Tx) DeleteCancel(id int64) {
	if tx.exec("DELETE FROM cancels WHERE id = ?", id) > 0 {
		tx.changeCatalog()
	}
}
