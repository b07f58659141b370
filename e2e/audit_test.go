package e2e

import (
	"os/user"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/service"
)

func localUser() string { return must.Get(user.Current()).Username }

func lastAuthor(p *harness.Project) string {
	return p.Run("audit", "--json").JSON[[]service.AuditEntry]()[0].By
}

func TestTheAuditLogNamesTheSameUserWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	p := harness.New(t, "queues: {slow: {}}")
	p.Run("queue", "pause", "slow")
	alone := lastAuthor(p)
	p.Serve()
	p.Run("queue", "resume", "slow")
	if served := lastAuthor(p); served != alone || !strings.Contains(served, localUser()) {
		t.Errorf("%s is %q without a server, and %q with one", localUser(), alone, served)
	}
}

func TestAUserNeverPassesForAnotherAuthor(t *testing.T) {
	t.Parallel()
	p := harness.New(t, "queues: {slow: {}}")
	server := p.Serve()
	operator := strings.TrimSpace(p.Run("token", "create", "ci", "--role", "operator").Stdout)
	for _, c := range []struct{ token, user, want string }{
		{server.Token, "", "admin"},
		{server.Token, "rené", "rené"},
		{server.Token, "CI", `user "CI"`},
		{server.Token, "ci ", `user "ci "`},
		{server.Token, "file", `user "file"`},
		{server.Token, strings.Repeat("x", 1000), `user "` + strings.Repeat("x", 64) + `"`},
		{operator, "rené", "ci"},
	} {
		ctx := service.WithCaller(t.Context(), service.Caller{User: c.user})
		must.Get(client.New(server.URL, c.token).PauseQueue(ctx, service.QueueChange{Queue: "slow"}))
		if got := lastAuthor(p); got != c.want {
			t.Errorf("user %q is logged as %s, want %s", c.user, got, c.want)
		}
	}
	p.Start("token", "create", "file").Wait(2)
}

func TestAProjectsAuditLogShowsItsTokenBeingRevoked(t *testing.T) {
	t.Parallel()
	p := harness.New(t, "project: docs")
	p.Run("token", "create", "ci", "--project", "docs")
	p.Run("token", "revoke", "ci")
	if entries := p.Run("audit", "--project", "docs", "--json").JSON[[]service.AuditEntry](); entries[0].Action != "token.revoke" {
		t.Errorf("entries = %+v", entries)
	}
}
