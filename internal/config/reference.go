package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/job"
)

// reference is a place where a hook names a hook or a queue.
type reference struct {
	value
	name string
	// toQueue means that name is "project/queue", and toGateway that it needs an upstream.
	toQueue, toGateway bool
}

// hookName reads the name of a follow-up, which may be declared further down.
func (v value) hookName() string {
	name, ok := v.text()
	if ok {
		v.r.references = append(v.r.references, reference{value: v, name: name})
	}
	return name
}

// queueName reads "name" or "project/name", and returns the second form.
func (v value) queueName() string { return v.queueReference(false) }

// gatewayName is queueName for a queue that must have an upstream.
func (v value) gatewayName() string { return v.queueReference(true) }

func (v value) queueReference(toGateway bool) string {
	name, ok := v.text()
	if !strings.Contains(name, "/") {
		name = v.r.project.Name + "/" + cmp.Or(name, job.DefaultQueue)
	}
	if ok {
		v.r.references = append(v.r.references, reference{v, name, true, toGateway})
	}
	return name
}

// repoName reads the key "repo", which may be left out where there is only one.
func (f *fields) repoName() string {
	repos := f.r.project.Repos
	if !f.get("repo").present() && len(repos) == 1 {
		return slices.Collect(maps.Keys(repos))[0]
	}
	name, ok := f.need("repo").text()
	if ok {
		f.get("repo").declared("repo", name, repos)
	}
	return name
}

// checkReferences passes over the queues of projects other than these.
func (r *reader) checkReferences(projects map[string]*Project) {
	for _, used := range r.references {
		if !used.toQueue {
			used.declared("hook", used.name, r.project.Hooks)
			continue
		}
		project, queue, _ := strings.Cut(used.name, "/")
		if projects == nil && project != r.project.Name {
			_, err := parseName(project)
			used.refuse(err, "a queue's name, or project/queue")
		} else if owner := r.owner(used.value, project, projects); owner != nil {
			if found := used.declared("queue", queue, owner.Queues); found != nil && used.toGateway && found.Upstream == nil {
				used.refuse(fmt.Errorf("queue %q has no upstream: give it one, with the provider's url and key", queue), "a queue with an upstream")
			}
		}
	}
}

func (r *reader) owner(v value, name string, projects map[string]*Project) *Project {
	if name == r.project.Name {
		return r.project
	}
	return v.declared("project", name, projects)
}

// declared returns the part of that name, and notes a mistake if there is none.
func (v value) declared[T any](kind, name string, parts map[string]*T) *T {
	part, ok := parts[name]
	if !ok {
		hint := v.r.suggest(name, maps.Keys(parts))
		if hint == "" && kind == "project" {
			hint = ": load its file too, by giving --config a folder that holds both"
		} else if hint == "" {
			hint = fmt.Sprintf(": declare it under %ss", kind)
		}
		v.refuse(fmt.Errorf("there is no %s %q%s", kind, name, hint), "a declared "+kind)
	}
	return part
}

// checkCycles notes each ring of then, once. thens has each hook's then key.
func (r *reader) checkCycles(thens map[string]value) {
	hooks, visited := r.project.Hooks, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		var trail []string
		for ; hooks[name] != nil && !visited[name]; name = hooks[name].Then {
			visited[name] = true
			trail = append(trail, name)
		}
		if start := slices.Index(trail, name); start >= 0 && hooks[name].Then != "" {
			thens[name].fail("%s would never end: remove one then", strings.Join(append(trail[start:], name), " then "))
		}
	}
}
