package gateway

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// credentialHeaders are where providers' SDKs put an API key.
func credentialHeaders() []string {
	return []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key", "Private-Token"}
}

// caller is a running job, or the holder of an API token.
type caller struct {
	service.Caller
	token string
	// loan is nil for an API token.
	loan *engine.Loan
}

func (g *Gateway) identify(r *http.Request) (*caller, error) {
	c := &caller{}
	for _, name := range credentialHeaders() {
		if c.token = lastWord(r.Header.Get(name)); c.token != "" {
			break
		}
	}
	if loan, found := g.options.Engine.Borrow(c.token); found {
		c.loan, c.Role, c.Project = loan, service.Operator, loan.Project()
		return c, nil
	}
	if own := g.options.OwnKey; own != "" && subtle.ConstantTimeCompare([]byte(own), []byte(c.token)) == 1 {
		c.Role = service.Operator
		return c, nil
	}
	if g.options.Authenticator == nil || strings.HasPrefix(c.token, engine.JobTokenPrefix) {
		return nil, problem.New(problem.Unauthorized, "give $ECLUSE_JOB_TOKEN as the API key: it works until its attempt ends")
	}
	var err error
	c.Caller, err = g.options.Authenticator.Authenticate(r.Context(), c.token)
	return c, err
}

// lastWord drops a scheme, such as "Bearer".
func lastWord(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }

// mayUse is asked even about a nil upstream, so that an outsider learns nothing of a project's queues.
func (c *caller) mayUse(project string, upstream *Upstream) error {
	shared := c.loan != nil && upstream != nil && slices.Contains(upstream.guests, c.Project)
	switch {
	case c.Role == service.Viewer:
		return problem.New(problem.Forbidden, "the gateway needs a token with the operator role")
	case c.Project != "" && c.Project != project && !shared:
		return problem.New(problem.Forbidden, "this token is for project %s alone", c.Project)
	default:
		return nil
	}
}

var errAttemptEnded = errors.New("its job's attempt has been stopped, or has ended")

// bind makes a call stop with the attempt that made it.
func (c *caller) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.loan == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(c.loan.Context(), func() { cancel(errAttemptEnded) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}

func (c *caller) leave() {
	if c.loan != nil {
		c.loan.Return()
	}
}
