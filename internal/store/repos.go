package store

import "time"

// RepoHealth is how the looks at a repo, by its qualified name, have gone.
type RepoHealth struct {
	// Asked is when a look was last asked for.
	Asked, Looked time.Time
	// Failures counts the looks in a row that failed, and Error is the last one's.
	Failures int
	Error    string
}

// RepoHealth returns the zero value for a repo that nobody has looked at.
func (v *View) RepoHealth(repo string) (h RepoHealth) {
	v.one("SELECT asked, looked, failures, error FROM repos WHERE name = ?", []any{repo},
		moment(&h.Asked), moment(&h.Looked), integer(&h.Failures), &h.Error)
	return h
}

// ReposOwedALook lists the repos whose last request came before a time and has
// had no look since, leaving out those whose looks are failing.
func (v *View) ReposOwedALook(before time.Time) []string {
	return v.column[string]("SELECT name FROM repos WHERE asked > answered AND asked < ? AND failures = 0", stamp(before))
}

// AskLook records that a repo is owed a look.
func (tx *Tx) AskLook(repo string) {
	tx.send("INSERT INTO repos (name, asked) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET asked = excluded.asked",
		repo, stamp(tx.Now))
}

// LookSucceeded records a look, which answers the requests made up to asked.
func (tx *Tx) LookSucceeded(repo string, asked time.Time) {
	tx.send(`INSERT INTO repos (name, answered, looked) VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE
		SET answered = excluded.answered, looked = excluded.looked, failures = 0, error = ''`, repo, stamp(asked), stamp(tx.Now))
}

// LookFailed records why a look failed.
func (tx *Tx) LookFailed(repo, reason string) {
	tx.send(`INSERT INTO repos (name, looked, failures, error) VALUES (?, ?, 1, ?) ON CONFLICT (name) DO UPDATE
		SET looked = excluded.looked, failures = repos.failures + 1, error = excluded.error`, repo, stamp(tx.Now), reason)
}

// Sight identifies the refs last seen in a repo. Version is zero before the first.
type Sight struct {
	Version        int64
	Source, Digest string
}

// Sight returns a repo's last sight.
func (v *View) Sight(repo string) (s Sight) {
	v.one("SELECT version, source, digest FROM sights WHERE repo = ?", []any{repo}, &s.Version, &s.Source, &s.Digest)
	return s
}

// SeenRefs returns the refs of a repo's last sight, as they were stored.
func (v *View) SeenRefs(repo string) (refs []byte) {
	v.one("SELECT refs FROM sights WHERE repo = ?", []any{repo}, &refs)
	return refs
}

// SwapSight stores a sight, unless the version before it has been replaced already.
func (tx *Tx) SwapSight(repo string, s Sight, refs []byte) bool {
	return tx.exec(`INSERT INTO sights VALUES (?, ?, ?, ?, ?) ON CONFLICT (repo) DO UPDATE
		SET version = excluded.version, source = excluded.source, digest = excluded.digest, refs = excluded.refs
		WHERE sights.version + 1 = excluded.version`, repo, s.Version, s.Source, s.Digest, append([]byte{}, refs...)) > 0
}
