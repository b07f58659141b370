package store_test

import (
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/pgtest"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

func TestAWrongURLSaysWhyAndShowsNoPassword(t *testing.T) {
	server := pgtest.New(t)
	for _, statement := range []string{
		"CREATE ROLE guest LOGIN PASSWORD 'sesame'",
		"CREATE SCHEMA lent AUTHORIZATION guest",
		"CREATE SCHEMA withheld",
		"CREATE SCHEMA taken AUTHORIZATION guest CREATE TABLE jobs (id int)",
		"CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0",
	} {
		if err := server.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	hangsUp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer hangsUp.Close()
	go func() {
		for conn, err := hangsUp.Accept(); err == nil; conn, err = hangsUp.Accept() {
			conn.Close()
		}
	}()
	t.Chdir(t.TempDir())
	fill := strings.NewReplacer("HOST", server.Address, "DEAF", hangsUp.Addr().String()).Replace
	for database, want := range map[string]string{
		"mysql://guest:sesame@HOST/postgres":                      "a URL such as postgres://",
		"postgres:/guest:sesame@HOST/postgres":                    "a URL such as postgres://",
		"host=HOST password=sesame":                               "a URL such as postgres://",
		"postgres://guest:open/sesame@HOST/postgres":              "percent-encode",
		"postgres://guest:12/sesame@HOST/postgres":                "percent-encode",
		"postgres://guest:12?sesame@HOST/postgres":                "percent-encode",
		"postgres://guest:12?a=sesame@HOST/postgres":              "percent-encode",
		"postgres://guest:12#sesame@HOST/postgres":                "percent-encode",
		"postgres://guest:%sesame@HOST/postgres":                  "percent-encode",
		"postgres://HOST/postgres?password=sesame&sslmode=maybe":  "sslmode",
		"postgres://guest:sesame2@HOST/postgres":                  "check the URL's user and password",
		"postgres://guest:sesame@DEAF/postgres":                   "cannot reach PostgreSQL",
		"postgres://guest:sesame@HOST/absent":                     "createdb",
		"postgres://guest:sesame@HOST/latin":                      "ENCODING 'UTF8'",
		"postgres://guest:sesame@HOST/postgres":                   "needs CREATE on the database",
		"postgres://guest:sesame@HOST/postgres?schema=withheld":   "to own the schema withheld",
		"postgres://guest:sesame@HOST/postgres?schema=taken":      "another program's tables",
		"postgres://guest:sesame@HOST/postgres?schema=a%22b":      "as in schema=ecluse",
		"postgres://guest:sesame@HOST/postgres?lease=1s":          "6s or more",
		"postgres://guest:sesame@HOST/postgres?pool_max_conns=10": "remove it from the URL",
	} {
		if _, err := store.Open(t.Context(), fill(database)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v, want %q", database, err, want)
		}
	}
	// Owning a schema is privilege enough.
	storetest.Open(t, fill(" PostgreSQL://guest:sesame@HOST/postgres?schema=lent\r\n"))
}

func TestAWriterThatFallsSilentLosesTheLock(t *testing.T) {
	for name, freeze := range map[string]func(tx *store.Tx, network *pgtest.Proxy){
		"between messages": func(*store.Tx, *pgtest.Proxy) {},
		"within one": func(tx *store.Tx, network *pgtest.Proxy) {
			tx.AppendLog(1, nil)
			tx.Tokens()
			network.SilenceAfter(100_000)
			tx.AppendLog(1, []byte("whole"))
			tx.AppendLog(1, make([]byte, 200_000))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := storetest.Postgres(t)
			network := pgtest.NewProxy(t, database)
			frozen, other := storetest.Open(t, network.URL+"&lease=12s"), storetest.Open(t, database+"&lease=12s")
			holding, passed, failure := make(chan struct{}), make(chan struct{}), make(chan error)
			go func() {
				failure <- frozen.Write(t.Context(), func(tx *store.Tx) error {
					addToken(tx, "frozen")
					freeze(tx, network)
					close(holding)
					if name == "between messages" {
						<-passed
					}
					return nil
				})
			}()
			<-holding
			write(t, other, func(tx *store.Tx) { addToken(tx, "other") })
			close(passed)
			network.Set(pgtest.Up)
			if err, names := <-failure, read(t, other, tokenNames); err == nil || !slices.Equal(names, []string{"other"}) {
				t.Errorf("the frozen write gave %v, and the store holds %v", err, names)
			}
		})
	}
}

func TestAConnectionLostWhileIdleFailsNothing(t *testing.T) {
	network := pgtest.NewProxy(t, storetest.Postgres(t))
	s := storetest.Open(t, network.URL)
	for _, name := range []string{"a", "b"} {
		write(t, s, func(tx *store.Tx) { addToken(tx, name) })
		for range 8 {
			if names := read(t, s, tokenNames); !slices.Contains(names, name) {
				t.Errorf("the store holds %v", names)
			}
		}
		network.Set(pgtest.Up)
	}
}

func TestAHintReachesAnotherNode(t *testing.T) {
	database := storetest.Postgres(t)
	writer, hinted := storetest.Open(t, database), make(chan struct{}, 1000)
	leave, err := storetest.Open(t, database).Attend(1, func() { hinted <- struct{}{} })
	if err != nil {
		t.Fatal(err)
	}
	defer leave()
	// The first may come before the node listens.
	for range cap(hinted) {
		write(t, writer, func(tx *store.Tx) { tx.Hint = true; tx.AppendLog(1, []byte(".")) })
		select {
		case <-hinted:
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	t.Error("no hint came")
}
