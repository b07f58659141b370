package job

import (
	"regexp"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/problem"
)

// MaxNameBytes bounds the name of a project, repo, queue or hook.
const MaxNameBytes = 64

// NameRule says in words what CheckName takes.
const NameRule = "a name of up to 64 letters (a to z), digits, -, _ and ., that starts with a letter or a digit"

var safeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckName refuses a name that could not stand in a URL, a path and a command line as it is.
func CheckName(name string) error {
	if !safeName.MatchString(name) {
		return problem.New(problem.Invalid, "%q is not %s", name, NameRule)
	}
	return nil
}

// DefaultQueue is the queue of hooks that name none. Every project has it.
const DefaultQueue = "default"

// DefaultKeep is how long finished jobs stay in the store, unless a project says otherwise.
const DefaultKeep = 30 * 24 * time.Hour

// DefaultLimits are those of DefaultQueue, unless a project declares it.
func DefaultLimits() gate.Limits {
	return gate.Limits{Concurrency: 3, MinDelay: 200 * time.Millisecond, Adaptive: true}
}
