package store

import "time"

// Token is an API token. Only the digest of its secret is stored.
type Token struct {
	Name, Digest, Role, Project string
	Created                     time.Time
}

// AddToken stores a token, unless its name is taken.
func (tx *Tx) AddToken(t Token) bool {
	return tx.exec("INSERT INTO tokens VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING",
		t.Name, t.Digest, t.Role, t.Project, stamp(t.Created)) > 0
}

// DeleteToken removes a token, and reports whether there was one.
func (tx *Tx) DeleteToken(name string) bool {
	return tx.exec("DELETE FROM tokens WHERE name = ?", name) > 0
}

// Tokens lists every token by name.
func (v *View) Tokens() []Token { return v.tokensWhere("TRUE ORDER BY name") }

// TokensByDigest returns the one token that has a digest, or none.
func (v *View) TokensByDigest(digest string) []Token { return v.tokensWhere("digest = ?", digest) }

func (v *View) tokensWhere(condition string, args ...any) []Token {
	return v.list(func(t *Token) []any { return []any{&t.Name, &t.Digest, &t.Role, &t.Project, moment(&t.Created)} },
		"SELECT name, digest, role, project, created FROM tokens WHERE "+condition, args...)
}
