// Package access decides who is asking and what they may do. Roles and project
// scope are enforced here and nowhere else.
package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// WithAdmin recognises secrets as the admin's, and asks stored about any other.
func WithAdmin(stored service.Authenticator, secrets ...string) service.Authenticator {
	known := withAdmin{stored: stored}
	for _, secret := range secrets {
		known.digests = append(known.digests, sha256.Sum256([]byte(secret)))
	}
	return known
}

type withAdmin struct {
	stored  service.Authenticator
	digests [][sha256.Size]byte
}

func (a withAdmin) Authenticate(ctx context.Context, secret string) (service.Caller, error) {
	if secret == "" {
		return service.Caller{}, problem.New(problem.Unauthorized,
			`no token was given: send "Authorization: Bearer TOKEN", or set ECLUSE_TOKEN for a command`)
	}
	digest := sha256.Sum256([]byte(secret))
	for _, admin := range a.digests {
		if subtle.ConstantTimeCompare(digest[:], admin[:]) == 1 {
			return service.Caller{Name: string(service.Admin), Role: service.Admin}, nil
		}
	}
	return a.stored.Authenticate(ctx, secret)
}

// Guard lets each call through to inner only as far as service.CallerOf its
// context allows. A context with no caller may do nothing.
func Guard(inner service.Service) service.Service { return guard{inner} }

// guard does not embed the service, so that a new method cannot compile unguarded.
type guard struct{ inner service.Service }

// Everywhere refuses a caller who lacks the role, or has it for one project alone.
func Everywhere(ctx context.Context, role service.Role) error {
	var own string
	if err := permit(ctx, role, &own); err != nil || own == "" {
		return err
	}
	return problem.New(problem.Forbidden, "this token is for project %s alone: use one for every project", own)
}

// permit refuses a caller who lacks the role or names another's project. For
// a caller who has one project, it narrows an empty name to that one.
func permit(ctx context.Context, role service.Role, project *string) error {
	caller := service.CallerOf(ctx)
	switch {
	case rank(caller.Role) < rank(role):
		return problem.New(problem.Forbidden, "this needs a token with the %s role, and this one has the %s role", role, caller.Role)
	case caller.Project == "":
		return nil
	case *project != "" && *project != caller.Project:
		return problem.New(problem.Forbidden, "this token is for project %s alone", caller.Project)
	}
	*project = caller.Project
	return nil
}

func rank(role service.Role) int {
	switch role {
	case service.Viewer:
		return 1
	case service.Operator:
		return 2
	case service.Admin:
		return 3
	default:
		return 0
	}
}

// within makes a call whose request names a project, once permit has narrowed it.
func within[R, T any](ctx context.Context, role service.Role, request *R, project *string,
	call func(context.Context, R) (T, error),
) (none T, err error) {
	if err := permit(ctx, role, project); err != nil {
		return none, err
	}
	return call(ctx, *request)
}
