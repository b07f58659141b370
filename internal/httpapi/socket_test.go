package httpapi_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/ecluse/ecluse/internal/httpapi"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/wire"
)

type message struct {
	service.Update
	Problem *wire.Problem
}

func (m message) shows(id job.ID, state job.State) bool {
	return slices.ContainsFunc(m.Jobs, func(j job.Job) bool { return j.ID == id && j.State == state })
}

type watcher struct {
	*websocket.Conn
	t      *testing.T
	server *apitest.Server
}

// watch opens the socket as a browser does.
func watch(t *testing.T, server *apitest.Server, token, query string) watcher {
	t.Helper()
	//nolint:bodyclose // Dial closes it.
	conn, _, err := websocket.Dial(server.Context, server.URL+"/api/v1/events"+query, &websocket.DialOptions{
		Subprotocols: []string{"ecluse.v1", "bearer." + url.QueryEscape(token)},
		HTTPHeader:   http.Header{"Origin": {server.URL}},
	})
	apitest.Check(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	if conn.Subprotocol() != "ecluse.v1" {
		t.Fatalf("subprotocol = %q", conn.Subprotocol())
	}
	conn.SetReadLimit(-1)
	return watcher{conn, t, server}
}

func (w watcher) next() (m message) {
	w.t.Helper()
	apitest.Check(w.t, wsjson.Read(w.server.Context, w.Conn, &m))
	return m
}

func (w watcher) until(wanted func(message) bool) message {
	w.t.Helper()
	for {
		if m := w.next(); wanted(m) {
			return m
		}
	}
}

func (w watcher) say(text string) {
	w.t.Helper()
	apitest.Check(w.t, w.Write(w.server.Context, websocket.MessageText, []byte(text)))
}

// ask sends a message and returns the snapshot that answers it.
func (w watcher) ask(text string) message {
	w.t.Helper()
	w.say(text)
	return w.until(func(m message) bool { return m.Type == "snapshot" })
}

func (w watcher) closesWith(status int) {
	w.t.Helper()
	last := w.until(func(m message) bool { return m.Type == "error" })
	_, _, err := w.Read(w.server.Context)
	if last.Problem.Status != status || int(websocket.CloseStatus(err)) != 4000+status {
		w.t.Errorf("the socket ended with %+v, then %v; want %d", last.Problem, err, status)
	}
}

func handshake(more ...string) map[string]string {
	header := map[string]string{"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": strings.Repeat("A", 22) + "=="}
	for pair := range slices.Chunk(more, 2) {
		header[pair[0]] = pair[1]
	}
	return header
}

func TestSnapshotThenChanges(t *testing.T) {
	server := apitest.Start(t)
	parked := server.Submit("alpha", "echo", apitest.Later())
	socket := watch(t, server, apitest.AdminToken, "")
	if first := socket.next(); first.Type != "snapshot" || !first.shows(parked.ID, job.Queued) {
		t.Fatalf("first message = %+v", first)
	}
	held, finish := server.Hold("alpha")
	socket.until(func(m message) bool { return m.Type == "change" && m.shows(held.ID, job.Running) })
	if status := socket.ask(`{"type":"status"}`); !status.shows(held.ID, job.Running) {
		t.Errorf("status = %+v", status)
	}
	finish()
	socket.until(func(m message) bool { return m.shows(held.ID, job.Succeeded) })

	only := socket.ask(`{"type":"follow","only":true,"jobs":["` + held.ID.String() + `","j1"]}`)
	if len(only.Jobs) != 1 || !only.shows(held.ID, job.Succeeded) || !slices.Equal(only.Unknown, []string{"j1"}) {
		t.Errorf("following one job gives %+v", only)
	}
}

func TestAnEndingDuringADropIsSeenOnReturn(t *testing.T) {
	server := apitest.Start(t)
	held, finish := server.Hold("alpha")
	socket := watch(t, server, apitest.AdminToken, "")
	cursor := socket.next().Cursor
	_ = socket.CloseNow()
	finish()
	for _, query := range []string{"?cursor=" + url.QueryEscape(cursor), "?job=" + held.ID.String()} {
		if snapshot := watch(t, server, apitest.AdminToken, query).next(); !snapshot.shows(held.ID, job.Succeeded) {
			t.Errorf("with %s: %+v", query, snapshot)
		}
	}
}

func TestASocketSeesOneProject(t *testing.T) {
	server := apitest.Start(t)
	token := server.Token(service.Viewer, "beta")
	cursor := watch(t, server, apitest.AdminToken, "").next().Cursor
	server.Finish("alpha", "echo")
	foreign, finish := server.Hold("alpha")
	socket := watch(t, server, token, "?cursor="+url.QueryEscape(cursor)+"&job="+foreign.ID.String())
	if snapshot := socket.next(); len(snapshot.Jobs) > 0 || len(snapshot.Unknown) != 1 {
		t.Errorf("snapshot = %+v", snapshot)
	}
	finish()
	own := server.Finish("beta", "echo")
	socket.until(func(m message) bool {
		if slices.ContainsFunc(m.Jobs, func(j job.Job) bool { return j.Project != "beta" }) {
			t.Errorf("change = %+v", m)
		}
		return m.shows(own.ID, job.Succeeded)
	})
	socket.say(`{"type":"follow","project":"alpha"}`)
	socket.closesWith(403)
}

func TestRevokingATokenClosesItsSockets(t *testing.T) {
	t.Run("at once, through this server", func(t *testing.T) {
		server := apitest.Start(t, func(o *httpapi.Options) { o.Limits.Heartbeat = time.Hour })
		socket, other := watch(t, server, server.Token(service.Viewer, ""), ""), watch(t, server, apitest.AdminToken, "?idle=true")
		socket.next()
		scenario{request: "DELETE /api/v1/tokens/viewer", status: 204}.run(t, server)
		socket.closesWith(401)
		other.ask(`{"type":"status"}`)
	})
	t.Run("at the next heartbeat, through another", func(t *testing.T) {
		server := apitest.Start(t, func(o *httpapi.Options) { o.Limits.Heartbeat = 10 * time.Millisecond })
		socket := watch(t, server, server.Token(service.Viewer, ""), "")
		socket.until(func(m message) bool { return m.Type == "heartbeat" })
		apitest.Check(t, server.App.RevokeToken(server.Context, "viewer"))
		socket.closesWith(401)
	})
}

func TestSocketRefusals(t *testing.T) {
	server := apitest.Start(t)
	const events = "GET /api/v1/events"
	runScenarios(t, server, []scenario{
		{name: "no token", request: events, header: handshake("Authorization", ""), status: 401},
		{name: "a wrong token", request: events, header: handshake("Authorization", "", "Sec-WebSocket-Protocol", "ecluse.v1, bearer.wrong"), status: 401},
		{name: "another origin", request: events, header: handshake("Origin", "https://example.com"), status: 403},
		{name: "a bad id", request: events + "?job=17", header: handshake(), status: 422},
	})
	for text, status := range map[string]int{`{`: 400, `{"type":"subscribe"}`: 422, `{"type":"follow","job":"j1"}`: 422} {
		socket := watch(t, server, apitest.AdminToken, "")
		socket.say(text)
		socket.closesWith(status)
	}
}

func TestAClientThatReadsNothingIsDroppedAndSlowsNobody(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) { o.Limits.Sockets, o.Limits.Stall = 2, 2*time.Second })
	heavy := apitest.Later()
	heavy.Key = strings.Repeat("<", job.MaxKeyBytes)
	batch, err := server.App.SubmitBatch(server.Context, service.BatchRequest{Project: "alpha", Hook: "echo", Jobs: apitest.Repeat(500, heavy)})
	apitest.Check(t, err)
	list, err := server.App.Jobs(server.Context, job.Filter{Batch: batch.ID}, service.Page{Limit: 500})
	apitest.Check(t, err)
	follow := wire.Command{Type: wire.TypeFollow}
	for _, queued := range list.Items {
		follow.Jobs = append(follow.Jobs, queued.ID)
	}

	deaf, lively := watch(t, server, apitest.AdminToken, ""), watch(t, server, apitest.AdminToken, "?project=beta")
	scenario{request: "GET /api/v1/events", header: handshake(), status: 503}.run(t, server)
	// Each answer is megabytes long, so the connection's buffers soon fill.
	for wsjson.Write(server.Context, deaf.Conn, follow) == nil {
		ended := server.Finish("beta", "echo")
		lively.until(func(m message) bool { return m.shows(ended.ID, job.Succeeded) })
	}
	apitest.Check(t, server.Context.Err())
}
