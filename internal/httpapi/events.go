package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/coder/websocket"
	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

// subprotocol is what a browser offers beside its token, for the server to pick.
const subprotocol = "ecluse.v1"

type eventsQuery struct {
	ProjectQuery
	Jobs    []string `query:"job,explode" doc:"Jobs to follow, whatever their state"`
	Batches []string `query:"batch,explode" doc:"Batches to follow, whatever their state"`
	Only    bool     `query:"only" doc:"Leave out all other work"`
	Cursor  string   `query:"cursor" doc:"From an earlier update: the snapshot adds what has ended since"`
	Idle    bool     `query:"idle" doc:"Send no update before the first follow or status message"`
}

func (a *API) routeEvents() {
	operation := a.register(route{"watch", "GET /events", "Follow work live, on a WebSocket"}, a.openSocket)
	delete(operation.Responses, "200")
	operation.Responses["101"] = &huma.Response{
		Description: "A snapshot, then changes", Content: a.jsonContent(reflect.TypeFor[service.Update]()),
	}
}

func (a *API) openSocket(ctx context.Context, query *eventsQuery) (*huma.StreamResponse, error) {
	current := exchangeOf(ctx)
	if err := checkHandshake(current.w, current.r); err != nil {
		return nil, err
	}
	request, err := query.request()
	if err != nil {
		return nil, err
	}
	if !a.sockets.take(1) {
		return nil, tooBusy(a.sockets.max, "sockets")
	}
	return &huma.StreamResponse{Body: func(huma.Context) {
		defer a.sockets.give(1)
		conn, err := websocket.Accept(current.w, current.r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
		if err != nil {
			return // Accept has answered.
		}
		(&socket{api: a, conn: conn, handshake: current.r, request: request}).serve(ctx, query.Idle)
	}}, nil
}

func (q eventsQuery) request() (request service.WatchRequest, err error) {
	request = service.WatchRequest{Project: q.Project, Only: q.Only, Cursor: q.Cursor}
	if request.Jobs, err = parseEach("job", q.Jobs, job.ParseID); err == nil {
		request.Batches, err = parseEach("batch", q.Batches, job.ParseBatchID)
	}
	return request, err
}

// checkHandshake words the two refusals that users meet, which Accept would give as plain text.
func checkHandshake(w http.ResponseWriter, r *http.Request) error {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		w.Header().Set("Upgrade", "websocket")
		return wire.NewProblem(http.StatusUpgradeRequired,
			"this is a WebSocket: a proxy in front must pass on the Upgrade and Connection headers")
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if page, err := url.Parse(origin); err != nil || !strings.EqualFold(page.Host, r.Host) {
			return problem.New(problem.Forbidden,
				"a page from %s may not open a socket to %s: a proxy in front must pass on the Host header", origin, r.Host)
		}
	}
	return nil
}
