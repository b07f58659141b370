package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/wire"
)

// route describes an operation. Its pattern is a method and a path under wire.Prefix.
type route struct{ id, pattern, summary string }

// exchange is the request in hand, for the few handlers that need more of it
// than their parameters.
type exchange struct {
	w    http.ResponseWriter
	r    *http.Request
	body meteredBody
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// allowWriting bounds the time that a slow reader can hold a reply in memory.
func (e *exchange) allowWriting(within time.Duration) {
	_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(within))
}

// register adds an operation, with huma's own forms of input and output.
func (a *API) register[P, O any](r route, handler func(context.Context, *P) (*O, error)) *huma.Operation {
	method, path, _ := strings.Cut(r.pattern, " ")
	operation := huma.Operation{OperationID: r.id, Method: method, Path: wire.Prefix + path, Summary: r.summary}
	huma.Register(a.huma, operation, func(ctx context.Context, params *P) (*O, error) {
		output, err := handler(ctx, params)
		current := exchangeOf(ctx)
		current.allowWriting(a.limits.Transfer)
		if err != nil {
			document := a.describe(ctx, current.r, err)
			wire.SetRefusalHeaders(current.w, current.r, document.Status)
			return nil, document
		}
		return output, nil
	})
	item := a.huma.OpenAPI().Paths[operation.Path]
	return map[string]*huma.Operation{
		http.MethodGet: item.Get, http.MethodPost: item.Post, http.MethodPut: item.Put,
		http.MethodPatch: item.Patch, http.MethodDelete: item.Delete,
	}[method]
}

type reply[T any] struct{ Body T }

// handle adds an operation that takes parameters and answers with JSON.
func (a *API) handle[P, T any](r route, handler func(context.Context, *P) (T, error)) *huma.Operation {
	return a.register(r, func(ctx context.Context, params *P) (*reply[T], error) {
		result, err := handler(ctx, params)
		return &reply[T]{result}, err
	})
}

// handleBody adds an operation that also takes a JSON body. huma only documents
// it: to validate it, huma would parse every input twice, numbers as floats.
func (a *API) handleBody[P, B, T any](r route, handler func(context.Context, *P, B) (T, error)) {
	operation := a.handle(r, func(ctx context.Context, params *P) (none T, err error) {
		current := exchangeOf(ctx)
		if err := current.body.open(current.r.ContentLength, maxValueBytes, a.limits.Transfer); err != nil {
			return none, err
		}
		var body B
		if err := decodeBody(&current.body, &body); err != nil {
			return none, err
		}
		return handler(ctx, params, body)
	})
	operation.RequestBody = a.requestBody(reflect.TypeFor[B]())
}
