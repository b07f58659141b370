package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const jobsRoute = "/api/v1/projects/bench/hooks/job/jobs"

func overHTTP(l *lab) {
	const count = 30_000
	arrived := make(chan time.Time, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived <- time.Now() }))
	defer receiver.Close()
	t := table{title: "Through the API", columns: []string{"Submits a second, 64 callers", "Submit to an `http` hook's call, p50 ms", "p99 ms"}}
	l.compare(t, contender{ours, func() []float64 {
		p := l.project(fmt.Sprintf("queues: {q: {concurrency: 10}}\nhooks: {job: {queue: q, http: {url: %q}}}", receiver.URL))
		d, c, body := p.serve(), newClient(), fmt.Sprintf(`{"input": %q}`, payload())
		defer d.stop()
		wait := waits(300, func() time.Time {
			c.call(http.MethodPost, d.url+jobsRoute, body)
			return <-arrived
		})
		output(p.command("queue", "pause", "q"))
		return append(perSecond(count, func() {
			together(callers, count, func(int) { c.call(http.MethodPost, d.url+jobsRoute, body) })
		}), wait...)
	}})
}

const nginxConfig = `daemon off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream provider { server %s; keepalive 64; }
  server {
    listen %s;
    location / { proxy_pass http://provider; proxy_http_version 1.1; proxy_set_header Connection ""; }
  }
}`

func gateway(l *lab) {
	reply := payload()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
	defer provider.Close()
	measure := func(url string) []float64 {
		const count = 20_000
		c := newClient()
		call := func() time.Time { c.call(http.MethodPost, url, "{}"); return time.Now() }
		return append(waits(500, call), perSecond(count, func() { together(callers, count, func(int) { call() }) })...)
	}
	l.compare(table{title: "A call through a proxy", columns: []string{"p50 ms", "p99 ms", "Calls a second, 64 callers"}},
		contender{ours + "'s gateway", func() []float64 {
			d := l.project(fmt.Sprintf("queues: {q: {concurrency: 64, upstream: {url: %q}}}\nhooks: {job: {run: 'true'}}", provider.URL)).serve()
			defer d.stop()
			return measure(d.url + "/gateway/bench/q/call")
		}},
		contender{"nginx", func() []float64 {
			port := freePort()
			dir := l.folder("nginx.conf", fmt.Sprintf(nginxConfig, provider.Listener.Addr(), loopback(port)))
			defer listen(exec.Command("nginx", "-p", dir, "-c", filepath.Join(dir, "nginx.conf")), port)()
			return measure("http://" + loopback(port) + "/call")
		}},
	)
}

func idle(l *lab) {
	const settle, span = 10 * time.Second, 20 * time.Second
	repo := l.repo(10, 0)
	for _, repos := range []int{0, 50} {
		var yaml strings.Builder
		yaml.WriteString("repos:\n")
		for i := range repos {
			fmt.Fprintf(&yaml, "  repo%d: {url: %s}\n", i, repo)
		}
		yaml.WriteString("hooks:\n")
		if repos > 0 {
			yaml.WriteString("  job: {on: {push: {}}, run: 'true'}\n")
		}
		for i := range 1000 {
			fmt.Fprintf(&yaml, "  daily%d: {on: {schedule: {every: 1 day}}, run: 'true'}\n", i)
		}
		t := table{title: fmt.Sprintf("Idle, 1,000 schedules and %d polled repos", repos), columns: []string{"MiB", "% of a core", "`ecluse jobs`, ms"}}
		l.compare(t, contender{ours, func() []float64 {
			p := l.project(yaml.String())
			d := p.serve()
			defer d.stop()
			time.Sleep(settle)
			before := d.cpu()
			time.Sleep(span)
			return []float64{d.mebibytes("VmRSS"), 100 * float64(d.cpu()-before) / float64(span), 1000 * seconds(p.command("jobs"))[0]}
		}})
	}
}
