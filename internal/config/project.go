// Package config reads project files: which repos to watch, which queues protect
// which providers, and which hooks may run. What it returns is checked and has
// its defaults filled in, so no other package knows of YAML.
package config

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/job"
)

// Project is one file.
type Project struct {
	Name string
	// File is the file's absolute path, and Dir its folder.
	File, Dir string
	Location  *time.Location
	// Keep is how long finished jobs stay in the store.
	Keep   time.Duration
	Repos  map[string]*Repo
	Queues map[string]*Queue
	Hooks  map[string]*Hook
	// Secrets are the values taken from the environment, other than for names and limits.
	Secrets []string
	// Digest changes with what the file says, but not with its layout or its secrets.
	Digest string

	// unset are the variables that the file names in vain, and absent its repos that are not on the disk.
	unset, absent Mistakes
}

// Complete returns the error for every unset variable of the file, or nil.
func (p *Project) Complete() error { return p.unset.asError() }

// Check is Complete, and also wants every local repo to be there.
func (p *Project) Check() error { return p.lacking().asError() }

func (p *Project) lacking() Mistakes { return slices.Concat(p.unset, p.absent) }

func readName(f *fields, defaultName string) string {
	return or(f.get("project").parsed(job.NameRule, parseName), defaultName)
}

func (r *reader) readProject(root *yaml.Node, dir, defaultName string) {
	project := &Project{Dir: dir}
	r.project = project
	f := value{r: r, node: root, line: root.Line}.fields()
	// Keys that start with x- are a home for anchors.
	f.given = slices.DeleteFunc(f.given, func(given entry) bool { return strings.HasPrefix(given.key, "x-") })
	defer f.done()

	r.nameLine = f.get("project").line
	project.Name = readName(f, defaultName)
	project.Location = or(f.get("timezone").parsed("a time zone", calendar.ParseZone), time.UTC)
	project.Keep = or(f.get("keep").duration(time.Second), job.DefaultKeep)
	project.Repos = f.get("repos").named(readRepo)
	project.Queues = f.get("queues").named(readQueue)
	if project.Queues[job.DefaultQueue] == nil {
		project.Queues[job.DefaultQueue] = defaultQueue()
	}
	thens := map[string]value{}
	project.Hooks = f.get("hooks").named(func(name string, v value) *Hook {
		keys := v.fields()
		defer keys.done()
		hook := readHook(name, keys)
		thens[name] = keys.get("then")
		return hook
	})
	r.checkCycles(thens)
	slices.Sort(project.Secrets)
	project.Secrets = slices.Compact(project.Secrets)
	if len(r.mistakes) == 0 {
		project.Digest = r.digest(f.given)
	}
}
