package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/app"
	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

// connection is the service: a server's if there is one, else this process's.
type connection struct {
	service.Service
	server datadir.Server
	app    *app.App
	// works is set while this process runs the work that it creates.
	works bool
}

func (c *connection) local() bool { return c.app != nil }

type (
	action func(ctx context.Context, conn *connection, args []string) error
	runner = func(command *cobra.Command, args []string) error
)

// connected hands an action the service. It starts no job in this process.
func (c *cli) connected(act action) runner {
	return func(command *cobra.Command, args []string) error {
		return c.session(command.Context(), false, args, act)
	}
}

func (c *cli) session(ctx context.Context, works bool, args []string, act action) error {
	conn := &connection{}
	server, found, err := c.findServer()
	if found {
		remote := client.New(server.URL, server.Token)
		remote.OnOutage = func() { c.stderr.Print(terminal.Yellow.Of("The server is away. Waiting for it to return…")) }
		conn.Service, conn.server = remote, server
	} else if err == nil {
		err = c.openApp(ctx, conn, works)
	}
	if err != nil {
		return err
	}
	err = act(service.WithCaller(ctx, localCaller()), conn, args)
	if problem.KindOf(err) == problem.Unauthorized && os.Getenv("ECLUSE_TOKEN") != "" {
		err = fmt.Errorf("%w: it came from ECLUSE_TOKEN", err)
	}
	if closing := c.closeApp(conn, interruptGrace); closing != nil {
		return closing
	}
	return err
}

// findServer takes --server, or else the server that runs on the data folder.
func (c *cli) findServer() (server datadir.Server, found bool, err error) {
	server, found, err = datadir.Lookup(c.options.dataPath())
	if named := strings.TrimRight(c.options.server, "/"); named != "" && named != server.URL {
		// The folder's token is for its own server, and goes to no other.
		server, found, err = datadir.Server{URL: named}, true, nil
	}
	server.Token = cmp.Or(os.Getenv("ECLUSE_TOKEN"), server.Token)
	if found && server.Token == "" {
		return server, false, problem.New(problem.Invalid,
			`--server needs a token in ECLUSE_TOKEN: "ecluse token create NAME", beside that server, makes one`)
	}
	return server, found, err
}

func (c *cli) openApp(ctx context.Context, conn *connection, works bool) error {
	opened, err := app.Open(context.WithoutCancel(ctx), app.Options{
		Configs:   c.options.configPaths(),
		Data:      c.options.dataPath(),
		Database:  c.options.database,
		LookupEnv: os.LookupEnv,
		Logger:    slog.New(slog.NewTextHandler(c.stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Idle:      !works,
	})
	if err == nil {
		*conn = connection{Service: opened, app: opened, works: works}
	}
	return err
}

// closeApp gives running attempts until grace has passed, or a second signal comes.
func (c *cli) closeApp(conn *connection, grace time.Duration) error {
	if !conn.local() {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.impatient, grace)
	defer cancel()
	closing := conn.app
	conn.app = nil
	return closing.Close(ctx)
}

// stopWorking ends this process's part in the work, and leaves conn fit to read.
func (c *cli) stopWorking(ctx context.Context, conn *connection, grace time.Duration) error {
	if !conn.works {
		return nil
	}
	if err := c.closeApp(conn, grace); err != nil {
		return err
	}
	return c.openApp(ctx, conn, false)
}

// localCaller is whoever can open the data: its owner, who may do anything.
func localCaller() service.Caller {
	name := cmp.Or(os.Getenv("USER"), "local")
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return service.Caller{Name: string(service.Admin), Role: service.Admin, User: name}
}
