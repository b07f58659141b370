package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// command is one run of git. Make it with Repo.git, then call output, stream
// or records.
type command struct {
	repo  *Repo
	args  []string
	stdin io.Reader
	// env holds the variables that git gets beside those of environment.
	env []string
	// config holds keys and values in turn. It outranks every file.
	config []string
	// gitDir replaces the repository's own.
	gitDir string
	// dir is where git runs. Empty is the present folder.
	dir string
	// remote is set when the command calls the repository's server.
	remote *remote
	// patience bounds how long git may stay silent on stderr. Zero is for ever.
	patience time.Duration
}

// git prepares a command that cannot reach the network, and that neither the
// user's nor the system's configuration can affect.
func (r *Repo) git(args ...string) *command { return &command{repo: r, args: args} }

// feed gives git one line of input for each item.
func (c *command) feed(lines []string) *command {
	c.stdin = strings.NewReader(strings.Join(append(slices.Clip(lines), ""), "\n"))
	return c
}

// output runs the command, and returns what it printed less the last newline.
func (c *command) output(ctx context.Context) (string, error) {
	var text strings.Builder
	err := c.stream(ctx, func(stdout *bufio.Reader) error {
		_, err := stdout.WriteTo(&text)
		return err
	})
	return strings.TrimSuffix(text.String(), "\n"), err
}

// run runs the command for its effect.
func (c *command) run(ctx context.Context) error {
	_, err := c.output(ctx)
	return err
}

// ask runs a command whose exit code is a yes or a no.
func (c *command) ask(ctx context.Context) (bool, error) {
	err := c.run(ctx)
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// errEnough is how a reader says that it needs no more of git's output.
var errEnough = errors.New("read enough")

// stream runs the command while read consumes its output. Unless it returns
// errEnough or another error, read must reach the end.
func (c *command) stream(ctx context.Context, read func(stdout *bufio.Reader) error) error {
	env, err := c.environment()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stderr := watchStderr(c.patience, func() { stop(c.silence()) })
	defer stderr.close()

	process := exec.CommandContext(ctx, "git", c.args...)
	process.Env, process.Dir, process.Stdin, process.Stderr = env, c.dir, c.stdin, stderr
	// A session of its own has no terminal for ssh to prompt on, and lets git's
	// helpers be killed with it.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	// A shared ssh connection outlives git, and keeps its stderr open.
	process.WaitDelay = 200 * time.Millisecond
	stdout, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return c.failure(ctx, err, "")
	}

	readErr := read(bufio.NewReader(readAhead(ctx, stdout)))
	if readErr != nil && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		stop(readErr)
	}
	waitErr := process.Wait()
	switch {
	case errors.Is(readErr, errEnough):
		return nil
	case waitErr != nil && !errors.Is(waitErr, exec.ErrWaitDelay):
		return c.failure(ctx, waitErr, stderr.summary())
	default:
		return readErr
	}
}

// records streams what next parses from the command's output, until it returns
// io.EOF. Leaving the loop early stops git.
func (c *command) records[T any](ctx context.Context, next func(*bufio.Reader) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := c.stream(ctx, func(stdout *bufio.Reader) error {
			for {
				record, err := next(stdout)
				switch {
				case errors.Is(err, io.EOF):
					return nil
				case err != nil:
					return err
				case !yield(record, nil):
					return errEnough
				}
			}
		})
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

func (c *command) environment() ([]string, error) {
	gitDir := c.gitDir
	if gitDir == "" {
		var err error
		if gitDir, err = c.repo.gitDir(); err != nil {
			return nil, err
		}
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !c.inherits(variable) })
	env = append(env, "GIT_DIR="+gitDir, "LC_ALL=C", "GIT_FLUSH=0", "GIT_OPTIONAL_LOCKS=0",
		"GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1")
	if c.remote == nil {
		env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=none")
	}

	// A repository's own configuration must not make git run a program.
	config := append([]string{"core.fsmonitor", "", "core.hooksPath", os.DevNull}, c.config...)
	for i := 0; i < len(config); i += 2 {
		n := strconv.Itoa(i / 2)
		env = append(env, "GIT_CONFIG_KEY_"+n+"="+config[i], "GIT_CONFIG_VALUE_"+n+"="+config[i+1])
	}
	env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(config)/2))
	return append(env, c.env...), nil
}

// inherits keeps from git what would change its output, such as the GIT_DIR of
// a post-receive hook. A call to a server gets the user's means of reaching it.
func (c *command) inherits(variable string) bool {
	switch {
	case hasAnyPrefix(variable, "GIT_EXEC_PATH="):
		return true
	case hasAnyPrefix(variable, "HOME=", "XDG_CONFIG_HOME=", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_",
		"GIT_CONFIG_GLOBAL=", "GIT_CONFIG_SYSTEM=", "GIT_CONFIG_NOSYSTEM="):
		return c.remote != nil
	default:
		return !hasAnyPrefix(variable, "GIT_")
	}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
