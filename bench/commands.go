package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"time"

	"github.com/ecluse/ecluse/internal/must"
)

func commands(l *lab) {
	const count, width = 5000, 16
	l.binary()
	l.compare(table{title: "Run /bin/true, 16 at a time", columns: []string{"Commands a second"}, rated: 1},
		contender{ours + ", `submit`", func() []float64 {
			p := l.project("queues: {wide: {concurrency: 16}}\nhooks: {job: {queue: wide, run: [/bin/true]}}")
			return perSecond(count, func() { must.Do(noneFailed(p.submit(count))) })
		}},
		contender{"os/exec, storing nothing", func() []float64 {
			return perSecond(count, func() { together(width, count, func(int) { must.Do(exec.Command("/bin/true").Run()) }) })
		}},
		contender{"webhook, storing nothing", func() []float64 {
			port, c := freePort(), newClient()
			dir := l.folder("hooks.json", `[{"id": "job", "execute-command": "/bin/true", "include-command-output-in-response": true}]`)
			defer listen(in(dir, exec.Command("webhook", "-ip", "127.0.0.1", "-port", strconv.Itoa(port), "-hooks", "hooks.json")), port)()
			return perSecond(count, func() {
				together(width, count, func(int) { c.call(http.MethodPost, "http://"+loopback(port)+"/hooks/job", "{}") })
			})
		}},
	)
}

func noneFailed(failed int) error {
	if failed > 0 {
		return fmt.Errorf("%d jobs failed", failed)
	}
	return nil
}

func planning(l *lab) {
	l.binary()
	for _, shape := range []struct {
		title             string
		commits, branches int
	}{{"Plan 100,000 commits", 100_000, 0}, {"Plan 10,000 commits and 2,000 branches", 10_000, 2000}} {
		repo := l.repo(shape.commits, shape.branches)
		backfill := func(flag string) func() []float64 {
			return func() []float64 {
				p := l.project(fmt.Sprintf("repos: {app: {url: %s}}\nhooks: {job: {on: {push: {}}, run: 'true'}}", repo))
				return seconds(p.command("backfill", "--since", "all", "--max", "0", "--all-branches", flag))
			}
		}
		l.compare(table{title: shape.title, columns: []string{"Seconds"}, rated: 1, lowerIsBetter: true},
			contender{ours + ", `--dry-run`", backfill("--dry-run")},
			contender{ours + ", queued on disk", backfill("--detach")},
			contender{"git log --name-status", func() []float64 { return seconds(in(repo, exec.Command("git", "log", "--all", "--name-status"))) }},
		)
	}
}

func seconds(command *exec.Cmd) []float64 {
	return []float64{timed(func() { output(command) }).Seconds()}
}

// repo makes a bare repository whose commits each change one of a thousand
// files. Each further branch has one commit of its own.
func (l *lab) repo(commits, branches int) string {
	dir, first := l.folder(), time.Now().Unix()-int64(commits+branches)
	var script bytes.Buffer
	for i := 1; i <= commits+branches; i++ {
		branch, from := "main", ""
		if i > commits {
			branch, from = fmt.Sprint("topic/", i), fmt.Sprintf("from :%d\n", i-commits)
		}
		text := fmt.Sprintf("change %d\n", i)
		data := fmt.Sprintf("data %d\n%s", len(text), text)
		fmt.Fprintf(&script, "commit refs/heads/%s\nmark :%d\ncommitter Test Author <author@example.com> %d +0000\n%s%s",
			branch, i, first+int64(i), data, from)
		fmt.Fprintf(&script, "M 100644 inline src/%d/%d.txt\n%s\n", i%1000/40, i%40, data)
	}
	output(in(dir, exec.Command("git", "init", "--bare", "--initial-branch=main")))
	importer := in(dir, exec.Command("git", "fast-import", "--quiet"))
	importer.Stdin = &script
	output(importer)
	return dir
}
