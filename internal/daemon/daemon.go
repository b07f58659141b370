// Package daemon is all of "ecluse serve": it puts the application behind a
// listener, and stops the two in the right order.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/ecluse/ecluse/internal/access"
	"github.com/ecluse/ecluse/internal/app"
	"github.com/ecluse/ecluse/internal/console"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/forge"
	"github.com/ecluse/ecluse/internal/gateway"
	"github.com/ecluse/ecluse/internal/httpapi"
	"github.com/ecluse/ecluse/internal/metrics"
)

const (
	// DefaultListen is reachable from this machine alone.
	DefaultListen = "127.0.0.1:7420"
	// DefaultStopTimeout is how long attempts have to finish when the server stops.
	DefaultStopTimeout = 30 * time.Second
	// lastCalls is how long requests in hand have to finish.
	lastCalls = 2 * time.Second
)

// Options say what to serve, and where. Configs must not be empty.
type Options struct {
	Configs        []string
	Data, Database string
	LookupEnv      func(string) (string, bool)
	Listen         string
	// Token is the admin token. When empty, it is kept in the data folder.
	Token string
	// StopTimeout is how long attempts have to finish, unless Hurry ends first.
	StopTimeout time.Duration
	Hurry       context.Context
	Logger      *slog.Logger
	// Stdout is told where the server is, and how to sign in.
	Stdout io.Writer
}

// Run serves until ctx ends, then stops gracefully and returns nil.
func Run(ctx context.Context, options Options) error {
	logger := cmp.Or(options.Logger, slog.Default())
	dir, err := datadir.Open(cmp.Or(options.Data, datadir.Default(options.Configs[0])))
	if err != nil {
		return err
	}
	claim, err := dir.Claim()
	if err != nil {
		return err
	}
	defer claim.Release()
	admin, err := findAdmin(dir, options.Token)
	if err != nil {
		return err
	}
	// Listening comes first, so that no job starts in a server that cannot.
	listener, err := listen(ctx, cmp.Or(options.Listen, DefaultListen))
	if err != nil {
		return err
	}
	defer listener.Close()
	url := localURL(listener.Addr())

	figures := metrics.New(logger)
	application, err := app.Open(context.WithoutCancel(ctx), app.Options{
		Configs: options.Configs, Data: string(dir), Database: options.Database,
		LookupEnv: options.LookupEnv, Logger: logger, Serve: true, Observers: []engine.Observer{figures},
	})
	if err != nil {
		return err
	}
	tokens := access.WithAdmin(application, admin.token, admin.local)
	api := httpapi.New(httpapi.Options{
		Service: application, Authenticator: tokens,
		Logger: logger, Healthy: application.Healthy, Metrics: figures.Handler(application),
		Mounts: map[string]http.Handler{
			"/":            console.Handler(),
			gateway.Prefix: application.Gateway(tokens),
			forge.Prefix:   forge.Handler(application, logger),
		},
	})
	running := server{app: application, api: api, http: api.Server(), logger: logger}
	failed := make(chan error, 1)
	go func() { failed <- running.http.Serve(listener) }()

	if err = claim.Advertise(url, admin.local); err == nil {
		logger.Info("serving", "url", url, "data", string(dir))
		admin.greet(cmp.Or(options.Stdout, io.Discard), url)
		select {
		case <-ctx.Done():
		case err = <-failed:
		}
	}
	return errors.Join(err, running.stop(cmp.Or(options.Hurry, context.Background()), options.StopTimeout))
}

type server struct {
	app    *app.App
	api    *httpapi.API
	http   *http.Server
	logger *slog.Logger
}

// stop lets the API's callers go, then the attempts. The listener goes last,
// because attempts call the gateway until they end.
func (s server) stop(hurry context.Context, timeout time.Duration) error {
	s.logger.Info("stopping: attempts that do not finish in time are handed back", "timeout", timeout.String())
	within := func(limit time.Duration, step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(hurry, limit)
		defer cancel()
		return step(ctx)
	}
	_ = within(lastCalls, s.api.Drain)
	err := within(timeout, s.app.Close)
	if within(lastCalls, s.http.Shutdown) != nil {
		_ = s.http.Close()
	}
	s.logger.Info("stopped")
	return err
}
