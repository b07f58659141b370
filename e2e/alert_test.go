package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
)

// chatRoom takes the messages of a notify hook.
type chatRoom struct {
	url      string
	mu       sync.Mutex
	messages []string
}

func newChatRoom(t *testing.T) *chatRoom {
	room := &chatRoom{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		room.mu.Lock()
		defer room.mu.Unlock()
		room.messages = append(room.messages, string(body))
	}))
	t.Cleanup(server.Close)
	room.url = server.URL
	return room
}

func (r *chatRoom) heard() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.messages)
}

// await waits for as many messages as there are texts, each of which holds its own.
func (r *chatRoom) await(t *testing.T, texts ...string) {
	t.Helper()
	harness.Eventually(t, "the messages have come", func() bool { return len(r.heard()) >= len(texts) })
	if heard := r.heard(); !slices.EqualFunc(heard, texts, strings.Contains) {
		t.Fatalf("messages: %q\nwant: %q", heard, texts)
	}
}

func TestAnAlertAndItsRecoveryReachAChatRoom(t *testing.T) {
	t.Parallel()
	withAndWithoutServer(t, func(t *testing.T, serve func(*harness.Project)) {
		room := newChatRoom(t)
		p := harness.New(t, fmt.Sprintf(`
queues: {default: {concurrency: 1, min_delay: 50ms}}
hooks:
  work: {run: 'exit $ECLUSE_INPUT'}
  tell: {on: {alert: {}}, notify: {slack: %q}}
`, room.url))
		serve(p)
		p.Write("failing", "1\n1\n1\n")
		p.Start("submit", "work", "failing").Wait(1)
		room.await(t, "Alert on hook work")

		p.Write("mixed", "1\n1\n0\n1\n0\n")
		p.Start("submit", "work", "mixed").Wait(1)
		room.await(t, "3 jobs failed in a row", "Recovered: hook work")
		if alerts := p.Run("alerts", "--json").JSON[[]job.Alert](); len(alerts) != 1 || alerts[0].State != job.AlertCleared {
			t.Errorf("alerts: %+v", alerts)
		}
		if kinds := p.Run("alerts", "--errors", "--json").JSON[[]service.ErrorKind](); len(kinds) != 1 || kinds[0].Count != 6 {
			t.Errorf("error kinds: %+v", kinds)
		}
	})
}

func TestAnEmptyAccountHoldsABackfillAndOpensOneAlert(t *testing.T) {
	t.Parallel()
	var empty atomic.Bool
	var calls atomic.Int32
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 10 {
			empty.Store(true)
		}
		if empty.Load() {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprint(w, `{"error": {"message": "No credit is left.", "type": "insufficient_quota", "code": "insufficient_quota"}}`)
		}
	}))
	defer provider.Close()
	room := newChatRoom(t)
	p := harness.New(t, fmt.Sprintf(`
repos: {app: {url: ./app}}
queues: {default: {concurrency: 1, min_delay: 5ms, retry: {base: 10ms}}}
hooks:
  index: {on: {push: {}}, http: {url: %q}}
  tell: {on: {alert: {}}, notify: {slack: %q}}
`, provider.URL, room.url))
	p.Repo("app", 50)
	p.Serve()
	backfill := p.Start("backfill", "--json")
	room.await(t, "Alert on queue default")
	if queue := p.Run("queue", "list", "--json").JSON[[]service.Queue]()[0]; queue.State != "held" {
		t.Errorf("the queue is %+v", queue)
	}

	empty.Store(false)
	p.Run("queue", "resume", "default")
	if batch := backfill.Wait(0).JSON[job.Batch](); batch.Succeeded != 50 || batch.Failed != 0 {
		t.Errorf("the backfill ended as %+v", batch.Tally)
	}
	room.await(t, "blocked the account", "Recovered: queue default")
}

func TestANoticeWaitsForAProcessThatHasItsAddress(t *testing.T) {
	t.Parallel()
	room := newChatRoom(t)
	const config = "hooks: {work: {run: exit 1, alert_after: 1}, tell: {on: {alert: {}}, notify: {slack: %q}}}"
	p := harness.New(t, fmt.Sprintf(config, "${CHAT_URL}"))
	p.Write("inputs", "1\n")
	p.Start("submit", "work", "inputs").Wait(1)
	p.Write("ecluse.yaml", fmt.Sprintf(config, room.url))
	p.Serve()
	room.await(t, "Alert on hook work")
}
