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

// briefly lists the projects that are loaded, without their hooks.
func briefly(ctx context.Context, s service.Projects) ([]service.Project, error) {
	return s.Projects(ctx, service.ProjectsRequest{Brief: true})
}

func (c *cli) scope(ctx context.Context, conn *connection) (scope, error) {
	loaded, err := briefly(ctx, conn)
	if err != nil {
		return scope{}, err
	}
	name, err := c.projectName(conn, loaded)
	if err != nil {
		return scope{}, err
	}
	found := scopeOf(name, loaded)
	for _, warning := range found.Warnings {
		c.stderr.Print(terminal.Yellow.Of("ecluse: ", warning.Message))
	}
	return found, nil
}

func scopeOf(name string, loaded []service.Project) scope {
	project := service.Project{Name: name}
	if i := slices.Index(projectNames(loaded), name); i >= 0 {
		project = loaded[i]
	}
	return scope{project, zoneNamed(project.Timezone)}
}

// zoneNamed is UTC for a zone of the server's that this program does not know.
func zoneNamed(name string) *time.Location {
	if zone, err := calendar.ParseZone(name); err == nil {
		return zone
	}
	return time.UTC
}

// projectName takes --project, else the file at hand, else the only project
// loaded, else that of the hook which is calling.
func (c *cli) projectName(conn *connection, loaded []service.Project) (name string, err error) {
	if c.options.project != "" {
		return c.options.project, nil
	}
	known := projectNames(loaded)
	atHand := known
	if !conn.local() {
		atHand, err = config.Names(c.options.configPaths(), os.LookupEnv)
	}
	// A file that was named, or whose data is in use, must never act on
	// another project. One that merely lies in this folder is only a hint.
	switch named := len(c.options.configs) > 0; {
	case err != nil && named:
		return "", err
	case len(atHand) == 1 && (named || c.options.server == "" || slices.Contains(known, atHand[0])):
		return atHand[0], nil
	case len(known) == 1:
		return known[0], nil
	case slices.Contains(known, os.Getenv("ECLUSE_PROJECT")):
		return os.Getenv("ECLUSE_PROJECT"), nil
	default:
		return "", nil
	}
}

// requireProject refuses a name that is not loaded, so that a slip is not taken for an empty list.
func requireProject(ctx context.Context, s service.Projects, name string) error {
	if name == "" {
		return nil
	}
	loaded, err := briefly(ctx, s)
	if known := projectNames(loaded); err == nil && !slices.Contains(known, name) {
		return unknown("project", name, known)
	}
	return err
}

func projectNames(projects []service.Project) (names []string) {
	for _, project := range projects {
		names = append(names, project.Name)
	}
	return names
}
