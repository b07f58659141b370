package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/must"
)

const token = "a-token-for-the-benchmark"

// project is a folder with an ecluse.yaml, in which the binary runs.
type project struct {
	*lab
	dir string
}

func (l *lab) project(yaml string) project {
	return project{l, l.folder("ecluse.yaml", "project: bench\n"+yaml)}
}

func (p project) command(args ...string) *exec.Cmd {
	command := in(p.dir, exec.Command(p.binary(), args...))
	command.Env = append(os.Environ(), "ECLUSE_TOKEN="+token)
	return command
}

// submit gives the hook "job" count jobs, and returns how many failed.
func (p project) submit(count int, flags ...string) (failed int) {
	command := p.command(append([]string{"submit", "job", "--lines", "--json"}, flags...)...)
	command.Stdin = strings.NewReader(strings.Repeat(payload()+"\n", count))
	printed, _ := command.Output() // It exits with 1 when a job has failed.
	var batch struct{ Failed int }
	must.Do(json.Unmarshal(printed, &batch))
	return batch.Failed
}

// daemon is `ecluse serve`.
type daemon struct {
	url  string
	pid  int
	stop func()
}

func (p project) serve() daemon {
	port := freePort()
	command := p.command("serve", "--listen", loopback(port))
	stop := listen(command, port)
	d := daemon{"http://" + loopback(port), command.Process.Pid, stop}
	newClient().call(http.MethodGet, d.url+"/healthz", "")
	return d
}

// proc reads a figure of the server from Linux's /proc.
func (d daemon) proc(file string, field func([]string) string) float64 {
	return must.Get(strconv.ParseFloat(field(strings.Fields(string(must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/%s", d.pid, file)))))), 64))
}

// mebibytes reads VmRSS, the memory in use, or VmHWM, its peak.
func (d daemon) mebibytes(name string) float64 {
	return d.proc("status", func(words []string) string {
		for i, word := range words {
			if word == name+":" {
				return words[i+1]
			}
		}
		return ""
	}) / 1024
}

func (d daemon) cpu() time.Duration {
	const userField, systemField, tick = 13, 14, 10 * time.Millisecond
	ticks := func(field int) float64 { return d.proc("stat", func(words []string) string { return words[field] }) }
	return time.Duration(ticks(userField)+ticks(systemField)) * tick
}

type client struct{ *http.Client }

func newClient() client {
	return client{&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}}
}

// try makes a request, and returns the reply's status.
func (c client) try(method, url, body string) int {
	request := must.Get(http.NewRequest(method, url, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Do(request)
	must.Do(err)
	defer response.Body.Close()
	must.Get(io.Copy(io.Discard, response.Body))
	return response.StatusCode
}

func (c client) call(method, url, body string) {
	if status := c.try(method, url, body); status >= http.StatusMultipleChoices {
		panic(fmt.Sprint(method, " ", url, ": ", status))
	}
}
