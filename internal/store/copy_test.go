package store_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

func sqlitePath(t *testing.T) string { return filepath.Join(t.TempDir(), "it's a store?.db") }

func openRaw(t *testing.T, database string) (db *sql.DB) {
	if store.IsFile(database) {
		db = must.Get(sql.Open("sqlite", "file:"+strings.ReplaceAll(database, "?", "%3F")))
	} else {
		db = stdlib.OpenDB(*must.Get(pgx.ParseConfig(strings.Replace(database, "schema=", "search_path=", 1))))
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// dump is the rows of a query, in order, in a form that both databases share.
func dump(db *sql.DB, query string) (lines []string) {
	rows := must.Get(db.Query(query))
	defer rows.Close()
	values := make([]any, len(must.Get(rows.Columns())))
	targets := make([]any, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		must.Do(rows.Scan(targets...))
		var cells []string
		for _, value := range values {
			cell := fmt.Sprint(value)
			if is, isBool := value.(bool); isBool {
				cell = map[bool]string{false: "0", true: "1"}[is]
			}
			cells = append(cells, cell)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	slices.Sort(lines)
	return lines
}

// fillEveryTable puts extreme values in each column, of whatever tables the migrations made.
func fillEveryTable(db *sql.DB) (tables []string) {
	samples := map[string][]any{
		"INTEGER": {math.MaxInt64 / 8, -1, 0}, "BOOLEAN": {true, false, true}, "REAL": {0.1, -1e300, 0.0},
		"TEXT": {"é\t'\\N\n", "", "plain"}, "BLOB": {[]byte{0, 0xff}, []byte{}, []byte("{}")},
	}
	tables = dump(db, "SELECT name FROM sqlite_schema WHERE type = 'table'")
	for _, table := range tables {
		columns := dump(db, `SELECT printf('%03d', cid), type, "notnull" OR pk FROM pragma_table_info('`+table+`')`)
		for i := 0; i < 3 && table != "format" && table != "ledger"; i++ {
			var values []any
			for _, column := range columns {
				facts := strings.Split(column, "|")
				if values = append(values, samples[facts[1]][i]); i == 2 && facts[2] == "0" {
					values[len(values)-1] = nil
				}
			}
			must.Get(db.Exec(`INSERT INTO "`+table+`" VALUES (?`+strings.Repeat(", ?", len(values)-1)+")", values...))
		}
	}
	return tables
}

func TestAMoveCopiesEveryRowOfEveryTable(t *testing.T) {
	path, target := sqlitePath(t), storetest.Postgres(t)
	s := storetest.Open(t, path)
	write(t, s, func(tx *store.Tx) { addToken(tx, "first") })
	s.Close()
	source := openRaw(t, path)
	tables := fillEveryTable(source)
	source.Close()

	must.Get(store.Move(t.Context(), path, target))
	source, moved := openRaw(t, path), openRaw(t, target)
	for _, table := range tables {
		query := `SELECT * FROM "` + table + `"`
		if want, got := dump(source, query), dump(moved, query); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s holds\n%q, want\n%q", table, got, want)
		}
	}
	if _, err := store.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "has moved") {
		t.Errorf("opening the source again gave %v", err)
	}
}

func TestARefusedOrFailedMoveChangesNothing(t *testing.T) {
	path, target, used := sqlitePath(t), storetest.Postgres(t), storetest.Postgres(t)
	refused := func(target, want string) {
		t.Helper()
		if _, err := store.Move(t.Context(), path, target); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("the move gave %v, want %q", err, want)
		}
	}
	refused(target, "there is no store")
	s := storetest.Open(t, path)
	write(t, s, func(tx *store.Tx) { addToken(tx, "ours") })
	refused(target, "is in use")
	s.Close()

	theirs := storetest.Open(t, used)
	write(t, theirs, func(tx *store.Tx) { addToken(tx, "theirs") })
	refused(used, "holds a store already")

	raw := openRaw(t, target)
	must.Get(raw.Exec("ALTER TABLE tokens ADD CONSTRAINT obstacle CHECK (name <> 'ours')"))
	refused(target, "obstacle")
	must.Get(raw.Exec("ALTER TABLE tokens DROP CONSTRAINT obstacle"))

	must.Get(store.Move(t.Context(), path, target))
	if got := fmt.Sprint(read(t, storetest.Open(t, target), tokenNames), read(t, theirs, tokenNames)); got != "[ours] [theirs]" {
		t.Errorf("the stores hold %s", got)
	}
}

func TestABackupIsOneMomentPrivateAndReplacesNothing(t *testing.T) {
	path, folder := sqlitePath(t), t.TempDir()
	file := filepath.Join(folder, "it's a copy.db")
	s := storetest.Open(t, path)
	write(t, s, func(tx *store.Tx) { addToken(tx, "committed") })
	write(t, s, func(tx *store.Tx) {
		addToken(tx, "under way")
		tx.InsertJobs([]*store.Record{{ID: 1, Input: json.RawMessage(strings.Repeat("1", 16<<20))}})
		must.Do(store.Backup(t.Context(), path, file))
	})
	if err := store.Backup(t.Context(), path, file); err == nil || !strings.Contains(err.Error(), "replaces nothing") {
		t.Errorf("a second backup gave %v", err)
	}
	if mode, files := must.Get(os.Stat(file)).Mode(), must.Get(os.ReadDir(folder)); mode != 0o600 || len(files) != 1 {
		t.Errorf("the mode is %s, among %v", mode, files)
	}
	restored := storetest.Open(t, file)
	if names := read(t, restored, tokenNames); !slices.Equal(names, []string{"committed"}) {
		t.Errorf("the backup holds %v", names)
	}
}
