package store

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units"
)

const (
	defaultSchema = "ecluse"
	// defaultLease leaves a node 12 s to reach the database and 12 s more to
	// stop its attempts, and still restarts a dead node's jobs within 30 s.
	defaultLease   = 24 * time.Second
	minLease       = 6 * time.Second
	connectTimeout = 5 * time.Second

	urlForm = "postgres://USER:PASSWORD@HOST:5432/DATABASE"
)

var schemaName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

// parsePostgres reads a URL: libpq's parameters, and schema and lease. Its
// errors quote no part that a password could have strayed into.
func parsePostgres(database string) (*postgres, error) {
	address, err := parseURL(database)
	if err != nil {
		return nil, err
	}
	config, err := pgx.ParseConfig(address)
	if wrong, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		wrong.ConnString = "the database's URL"
	}
	if err != nil {
		return nil, problem.New(problem.Invalid, "%w", err)
	}
	params := config.RuntimeParams
	d := &postgres{config: config, schema: cmp.Or(params["schema"], defaultSchema), lease: defaultLease}
	if !schemaName.MatchString(d.schema) {
		return nil, problem.New(problem.Invalid, "the schema in the database's URL must be of a-z, 0-9 and _, as in schema=ecluse")
	}
	if params["lease"] != "" {
		if d.lease, err = units.ParseDuration(params["lease"]); err != nil || d.lease < minLease {
			return nil, problem.New(problem.Invalid, "the lease in the database's URL must be %s or more, as in lease=1m", minLease)
		}
	}
	delete(params, "schema")
	delete(params, "lease")
	params["application_name"] = cmp.Or(params["application_name"], "ecluse")
	params["client_encoding"] = "UTF8"
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	return d, nil
}

func parseURL(database string) (string, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(database), "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return "", problem.New(problem.Invalid, "the database must be the path of a SQLite file, or a URL such as %s", urlForm)
	}
	address := scheme + "://" + rest
	parsed, err := url.Parse(address)
	// An @ past the host ends a password that was cut short, unless a parameter has reason to hold one.
	if err != nil || strings.Contains(rest, "#") || strings.Contains(parsed.EscapedPath(), "@") ||
		parsed.Path == "" && strings.Contains(parsed.RawQuery, "@") {
		return "", problem.New(problem.Invalid, "the database's URL is not of the form %s: "+
			"percent-encode any / ? # @ %% or space in the password, or give it as PGPASSWORD", urlForm)
	}
	return address, nil
}

// explain says what to do about a failure to open the store.
func (d *postgres) explain(err error) error {
	where := "PostgreSQL at " + d.config.Host
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if _, unreached := errors.AsType[*pgconn.ConnectError](err); unreached && !refused {
		return problem.New(problem.Unavailable, "cannot reach %s: check that it runs, and the URL's host, port and sslmode: %w", where, err)
	}
	if !refused && err != nil && problem.KindOf(err) == "" {
		return problem.New(problem.Unavailable, "open the store in %s: %w", where, err)
	}
	if !refused {
		return err
	}
	mend := map[string]string{
		"28P01": "check the URL's user and password",
		"28000": "check the URL's user and sslmode, and the server's pg_hba.conf",
		"3D000": "create it with createdb, or correct the URL",
		"42501": "the user needs CREATE on the database, or to own the schema " + d.schema + " and its tables",
		"3F000": "the user needs to own the schema " + d.schema,
		"42704": "remove it from the URL",
		"42P07": "the schema " + d.schema + " holds another program's tables, so name a new one with schema= in the URL",
		"25006": "name the primary server in the URL, not a standby",
	}[refusal.Code]
	return problem.New(problem.Unavailable, "%s refused: %s", where, strings.TrimSuffix(refusal.Message+": "+mend, ": "))
}

// Public names a database that has been opened, from any folder and with no password.
func Public(database string) string {
	if IsFile(database) {
		path, _ := filepath.Abs(database) // Opening it has done the same.
		return path
	}
	address, err := url.Parse(strings.TrimSpace(database))
	if err != nil {
		return "postgres://"
	}
	if address.User != nil {
		address.User = url.User(address.User.Username())
	}
	query := address.Query()
	query.Del("password")
	query.Del("sslpassword")
	address.RawQuery = query.Encode()
	return address.String()
}
