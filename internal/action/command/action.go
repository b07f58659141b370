// Package command is the run action: one process group for each attempt, which
// outlives neither the attempt nor Écluse.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/ecluse/ecluse/internal/action/result"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/secret"
	"github.com/ecluse/ecluse/retry"
)

const shell = "/bin/sh"

// Repos gives hooks a project's repositories, by name. Both methods may fetch.
// Their errors are judged as they are, so one worth a retry must say so.
type Repos interface {
	// Dir returns the folder of a repository that holds commit.
	Dir(ctx context.Context, repo, commit string) (string, error)
	// Checkout writes commit's tree to the empty folder into. The caller removes it.
	Checkout(ctx context.Context, repo, commit, into string) error
}

// Options are what a command needs beyond its project file.
type Options struct {
	// Warden is the process's one warden. It is required.
	Warden *Warden
	// Repos may be nil for a project without repos.
	Repos Repos
	// Gateway returns the URL that ends in /gateway/PROJECT, or "" when there is
	// no gateway. It is asked at each attempt, and may be nil.
	Gateway func() string
	// QueueRetry is the retry of the hook's queue, for its on_exit.
	QueueRetry config.Retry
	// Env is added to the environment, beneath the hook's own.
	Env map[string]string
}

// Action runs a hook's command.
type Action struct {
	options     Options
	dir         string
	argv        []string
	environment environment
	checkout    bool
	grace       time.Duration
	onExit      []int
	masker      secret.Masker
}

// New returns the action of a hook whose Run is set.
func New(project *config.Project, hook *config.Hook, options Options) *Action {
	argv := hook.Run.Argv
	if len(argv) == 0 {
		argv = []string{shell, "-c", hook.Run.Shell}
	}
	own := map[string]string{}
	maps.Copy(own, options.Env)
	maps.Copy(own, hook.Run.Env)
	return &Action{
		options: options, dir: project.Dir, argv: argv, checkout: hook.Run.Checkout, grace: hook.Grace,
		environment: newEnvironment(os.Environ(), own),
		onExit:      hook.Retry.Over(options.QueueRetry).OnExit,
		masker:      secret.NewMasker(project.Secrets...),
	}
}

// Run implements job.Action.
func (a *Action) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	event, masker := a.options.Warden.salvagedEvent(attempt, a.masker), a.masker
	space, err := a.options.Warden.acquire(attemptName(event.Job, event.Attempt))
	if err != nil {
		return nil, startError(fmt.Errorf("prepare the command's scratch folder: %w", err))
	}
	defer space.release()

	variables := a.environment.forAttempt(event, space)
	if a.options.Gateway != nil {
		if gateway := a.options.Gateway(); gateway != "" {
			token := attempt.Token()
			variables, masker = variables.withGateway(gateway, token), masker.WithToken(token)
		}
	}
	if variables, err = a.withRepo(ctx, variables, event.Push, space); err != nil {
		return nil, masker.Error(err)
	}
	stdin, err := plainjson.Marshal(event)
	if err != nil {
		return nil, masker.Error(err)
	}
	outcome, err := a.execute(ctx, attempt, masker, program{a.dir, a.argv, variables, append(stdin, '\n')}, space)
	return outcome, masker.Error(err)
}

func (a *Action) withRepo(ctx context.Context, variables environment, push *job.Push, space *workspace) (environment, error) {
	if push == nil || a.options.Repos == nil {
		if a.checkout {
			return nil, &retry.Error{Verdict: retry.VerdictPermanent, Kind: "checkout", Err: errors.New(
				"checkout: true needs a commit, and this job has none; start it from a push, a backfill or `run --commit`")}
		}
		return variables, nil
	}
	dir, err := a.options.Repos.Dir(ctx, push.Repo, push.After)
	if err != nil {
		return nil, fmt.Errorf("open repo %s: %w", push.Repo, err)
	}
	variables = variables.with("ECLUSE_REPO_DIR", dir)
	if !a.checkout {
		return variables, nil
	}
	tree, err := space.makeCheckout()
	if err != nil {
		return nil, startError(err)
	}
	if err := a.options.Repos.Checkout(ctx, push.Repo, push.After, tree); err != nil {
		return nil, fmt.Errorf("check out repo %s: %w", push.Repo, err)
	}
	return variables.with("ECLUSE_CHECKOUT", tree), nil
}

func (a *Action) execute(ctx context.Context, attempt job.Attempt, masker secret.Masker, command program, space *workspace) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	child, err := start(command, space)
	if err != nil {
		return nil, startError(err)
	}
	attempt.Started()

	masked := masker.Attempt(attempt)
	stdout, stderr := newOutput(attempt, masker, result.ReadBytes+1), newOutput(attempt, masker, 0)
	report := followReport(space.reportPath(), masked)
	end := child.wait(ctx, a.grace, stdout, stderr)
	stdout.close()
	stderr.close()
	report.stop()
	if end.remark != "" {
		job.Note(masked, "%s", end.remark)
	}
	var lost error
	if space.used() {
		lost = errors.Join(report.finish(), saveArtifacts(space.artifactsPath(), masked))
	}

	if end.interrupted {
		return nil, ctx.Err()
	}
	if failure := judge(end.status, a.onExit, report.retryAfter, stdout.lastLines(), stderr.lastLines()); failure != nil {
		return nil, failure
	}
	if lost != nil {
		return nil, lost
	}
	return result.From(stdout.head, masker, attempt), nil
}
