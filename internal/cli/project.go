package cli

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

// scope is the project that a command is about. Its name is empty when several
// are loaded and nothing chooses between them.
type scope struct {
	service.Project
	zone *time.Location
}

func (c *cli) scope(ctx context.Context, s service.Service) (scope, error) {
	loaded, err := s.Projects(ctx)
	if err != nil {
		return scope{}, err
	}
	name, err := c.projectName(loaded)
	if err != nil {
		return scope{}, err
	}
	found := scopeOf(name, loaded)
	for _, warning := range found.Warnings {
		c.stderr.Print(terminal.Yellow.Of("ecluse: ", warning))
	}
	return found, nil
}

// zoneOf is the time zone in which a project's times are shown.
func zoneOf(ctx context.Context, s service.Service, project string) (*time.Location, error) {
	loaded, err := s.Projects(ctx)
	return scopeOf(project, loaded).zone, err
}

func scopeOf(name string, loaded []service.Project) scope {
	found := scope{service.Project{Name: name}, time.UTC}
	if i := indexOfProject(loaded, name); i >= 0 {
		found.Project = loaded[i]
		if zone, err := calendar.ParseZone(found.Timezone); err == nil {
			found.zone = zone
		}
	}
	return found
}

// projectName takes --project, else the file at hand, else the only project
// loaded, else that of the hook which is calling.
func (c *cli) projectName(loaded []service.Project) (string, error) {
	if c.options.project != "" {
		return c.options.project, nil
	}
	// A file that was named, or whose data is in use, must never act on
	// another project. One that merely lies in this folder is only a hint.
	named := len(c.options.configs) > 0
	projects, err := config.Names(c.options.configPaths(), os.LookupEnv)
	switch {
	case err != nil && named:
		return "", err
	case len(projects) == 1 && (named || c.options.server == "" || indexOfProject(loaded, projects[0]) >= 0):
		return projects[0], nil
	case len(loaded) == 1:
		return loaded[0].Name, nil
	case indexOfProject(loaded, os.Getenv("ECLUSE_PROJECT")) >= 0:
		return os.Getenv("ECLUSE_PROJECT"), nil
	default:
		return "", nil
	}
}

func indexOfProject(projects []service.Project, name string) int {
	return slices.IndexFunc(projects, func(p service.Project) bool { return p.Name == name })
}

func (s scope) hookNames() []string {
	var names []string
	for _, hook := range s.Hooks {
		names = append(names, hook.Name)
	}
	return names
}
