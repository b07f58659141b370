package local

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

const maxNameBytes = 64

// digest needs no salt or stretching, as a secret is 128 random bits.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func tokenView(t store.Token) service.Token {
	return service.Token{Name: t.Name, Role: service.Role(t.Role), Project: t.Project, CreatedAt: t.Created}
}

// CreateToken implements service.Tokens.
func (s *Service) CreateToken(ctx context.Context, caller service.Caller) (service.Token, error) {
	if err := s.checkHolder(caller); err != nil {
		return service.Token{}, err
	}
	token := service.Token{Caller: caller, Secret: "ecl_" + rand.Text()}
	err := s.engine.Do(ctx, func(tx *engine.Tx) error {
		token.CreatedAt = tx.Now
		if !tx.AddToken(store.Token{
			Name: caller.Name, Digest: digest(token.Secret), Role: string(caller.Role), Project: caller.Project, Created: tx.Now,
		}) {
			return problem.New(problem.Conflict, "there is already a token named %q: revoke it, or choose another name", caller.Name)
		}
		return Record(ctx, tx, service.AuditEntry{Project: caller.Project, Action: "token.create", Subject: caller.Name, Detail: string(caller.Role)})
	})
	if err != nil {
		return service.Token{}, err
	}
	return token, nil
}

// checkName refuses a name that is not plain, or is that of another kind of author.
func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@", r)
	}
	switch {
	case strings.Trim(name, ".") == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, odd):
		return fmt.Errorf("a token's name has 1 to %d letters, digits and any of - _ . @", maxNameBytes)
	case slices.Contains([]string{string(service.Admin), service.ByFile, byProgram}, strings.ToLower(name)):
		return fmt.Errorf("the name %q has a meaning of its own in the audit log: choose another", name)
	}
	return nil
}

func (s *Service) checkHolder(caller service.Caller) error {
	switch err := checkName(caller.Name); {
	case err != nil:
		return problem.InField("name", err)
	case caller.Role != service.Viewer && caller.Role != service.Operator:
		return problem.InField("role", fmt.Errorf("a token's role is viewer or operator, not %q", caller.Role))
	case caller.Project == "":
		return nil
	}
	_, err := s.catalog.Resolve(caller.Project)
	return err
}

// Tokens implements service.Tokens.
func (s *Service) Tokens(ctx context.Context) ([]service.Token, error) {
	stored, err := s.store.Get(ctx, (*store.View).Tokens)
	tokens := make([]service.Token, len(stored))
	for i, t := range stored {
		tokens[i] = tokenView(t)
	}
	return tokens, err
}

// RevokeToken implements service.Tokens.
func (s *Service) RevokeToken(ctx context.Context, name string) error {
	defer s.callers.forget()
	return s.engine.Do(ctx, func(tx *engine.Tx) error {
		tokens := tx.Tokens()
		i := slices.IndexFunc(tokens, func(t store.Token) bool { return t.Name == name })
		if i < 0 || !tx.DeleteToken(name) {
			return problem.New(problem.NotFound, "there is no token named %q", name)
		}
		return Record(ctx, tx, service.AuditEntry{Project: tokens[i].Project, Action: "token.revoke", Subject: name})
	})
}

// Authenticate implements service.Authenticator.
func (s *Service) Authenticate(ctx context.Context, secret string) (service.Caller, error) {
	hashed := digest(secret)
	return s.callers.get(hashed, func() (service.Caller, error) { return s.holderOf(ctx, hashed) })
}

func (s *Service) holderOf(ctx context.Context, digest string) (service.Caller, error) {
	found, err := s.store.Get(ctx, func(v *store.View) []store.Token { return v.TokensByDigest(digest) })
	if err != nil {
		return service.Caller{}, err
	}
	if len(found) == 0 {
		return service.Caller{}, problem.New(problem.Unauthorized, "the token is wrong, or has been revoked")
	}
	return tokenView(found[0]).Caller, nil
}
