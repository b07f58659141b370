package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/wire"
)

var (
	errStopping  = problem.New(problem.Unavailable, "the server is stopping: try again when it is back")
	errUnhealthy = problem.New(problem.Unavailable, "the server cannot store work at present: its log says why")
)

func tooBusy(limit int64, what string) error {
	return problem.New(problem.Unavailable, "the server is at its limit of %d %s: try again shortly", limit, what)
}

// describe turns err into what its caller may read, and logs what they may not.
func (a *API) describe(ctx context.Context, r *http.Request, err error) *wire.Problem {
	if document := wire.ProblemOf(err); document != nil {
		return document
	}
	if ctx.Err() == nil {
		a.logger.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	return wire.InternalProblem()
}

func (a *API) refuse(w http.ResponseWriter, r *http.Request, err error) {
	wire.Refuse(w, r, a.describe(r.Context(), r, err))
}

// nameTheFault puts the cause of one of huma's own refusals in its detail,
// which would otherwise say only that validation failed.
func nameTheFault(_ huma.Context, _ string, value any) (any, error) {
	if document, ok := value.(*wire.Problem); ok && document.Detail == "validation failed" && len(document.Errors) > 0 {
		first := document.Errors[0]
		if strings.HasSuffix(first.Message, time.RFC3339Nano) {
			first.Message = notATime(first.Value).Error()
		}
		document.Detail = first.Location + ": " + first.Message
	}
	return value, nil
}

// unmatched answers the requests that fall through to mux's "/".
func (a *API) unmatched(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
				allowed = append(allowed, method)
			}
		}
		if len(allowed) > 0 {
			a.refuse(w, r, wrongMethod(w, r, allowed...))
			return
		}
		a.refuse(w, r, problem.New(problem.NotFound, "nothing is at %s: /openapi.json lists the routes", r.URL.Path))
	}
}

func (a *API) readOnly(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			a.refuse(w, r, wrongMethod(w, r, http.MethodGet))
			return
		}
		next.ServeHTTP(w, r)
	}
}

func wrongMethod(w http.ResponseWriter, r *http.Request, allowed ...string) error {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return wire.NewProblem(http.StatusMethodNotAllowed,
		fmt.Sprintf("%s takes %s, not %s", r.URL.Path, strings.Join(allowed, " or "), r.Method))
}
