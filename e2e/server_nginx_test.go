package e2e

import (
	"fmt"
	"iter"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/prereq"
	"github.com/ecluse/ecluse/internal/service"
)

const nginxFrame = `daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {
        listen %s;
        %s
    }
}`

// behindNginx runs the configuration that the manual shows, and returns its URL.
func behindNginx(t *testing.T, p *harness.Project, server *harness.Server) string {
	binary, err := exec.LookPath("nginx")
	if err != nil {
		binary, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil {
		prereq.Missing(t, "nginx is not installed")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	manual, err := os.ReadFile("../docs/server.md")
	check(err)
	shown := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(manual)[1]

	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	address := free.Addr().String()
	p.Write("nginx/nginx.conf", fmt.Sprintf(nginxFrame, address, strings.Replace(string(shown), "http://127.0.0.1:7420", server.URL, 1)))
	nginx := exec.CommandContext(t.Context(), binary, "-p", p.Path("nginx"), "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	check(free.Close())
	check(nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() })
	harness.Eventually(t, "nginx listens", func() bool {
		_, err := os.Stat(p.Path("nginx/nginx.pid"))
		return err == nil
	})
	return "http://" + address
}

func TestServerBehindNginx(t *testing.T) {
	t.Parallel()
	p := harness.New(t, serverConfig)
	server := p.Serve()
	proxy := behindNginx(t, p, server)
	api := remoteAt(t, proxy, server.Token)
	held := api.submit(withText("hold", "release"))
	p.AwaitLines("started", 1)

	//nolint:bodyclose // Dial closes it.
	browser, _, err := websocket.Dial(api.ctx, proxy+"/api/v1/events", &websocket.DialOptions{
		Subprotocols: []string{"ecluse.v1", "bearer." + url.QueryEscape(server.Token)}, HTTPHeader: http.Header{"Origin": {proxy}},
	})
	api.check(err)
	defer browser.CloseNow()
	var snapshot service.Update
	if api.check(wsjson.Read(api.ctx, browser, &snapshot)); len(snapshot.Jobs) != 1 || snapshot.Jobs[0].ID != held {
		t.Errorf("a browser's snapshot = %+v", snapshot)
	}

	// The socket drops, and the job ends under the next server.
	next, stop := iter.Pull2(api.Watch(api.ctx, service.WatchRequest{Jobs: []job.ID{held}, Only: true}))
	defer stop()
	for restarted := false; ; restarted = true {
		update, err, open := next()
		if err != nil || !open {
			t.Fatalf("the watch ended early: %v", err)
		}
		if len(update.Jobs) > 0 && update.Jobs[0].State == job.Succeeded {
			break
		}
		if !restarted {
			server.Kill()
			p.Write("release", "")
			server.Restart()
		}
	}

	// This is larger than nginx takes by default.
	large := job.Options{Input: []byte(`"` + strings.Repeat("x", 900<<10) + `"`), RunAt: time.Now().Add(time.Hour)}
	batch, err := api.SubmitBatch(api.ctx, service.BatchRequest{Hook: "echo", Jobs: func(yield func(job.Options, error) bool) {
		if yield(large, nil) {
			yield(large, nil)
		}
	}})
	if err != nil || batch.Total != 2 {
		t.Errorf("a large batch: %+v, %v", batch, err)
	}
}
