package service

import (
	"context"
	"time"
)

// Tokens manages who may call the API.
type Tokens interface {
	// CreateToken returns the only copy of the token's secret.
	CreateToken(ctx context.Context, caller Caller) (Token, error)
	Tokens(ctx context.Context) ([]Token, error)
	RevokeToken(ctx context.Context, name string) error
}

// Authenticator recognises the secret of a token.
type Authenticator interface {
	Authenticate(ctx context.Context, secret string) (Caller, error)
}

// Role is what a caller may do.
type Role string

// A viewer looks, an operator also submits and changes, an admin also manages tokens.
const (
	Viewer   Role = "viewer"
	Operator Role = "operator"
	Admin    Role = "admin"
)

// Caller is who is asking. An empty Project means every project.
type Caller struct {
	Name    string `json:"name"`
	Role    Role   `json:"role"`
	Project string `json:"project,omitempty"`
	// User is the account from which an admin runs a command, by that admin's own word.
	User string `json:"-"`
}

// Token is a caller's credential.
type Token struct {
	Caller
	Secret    string    `json:"secret,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

type callerKey struct{}

// WithCaller names who is asking, for the audit log.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns who is asking.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
