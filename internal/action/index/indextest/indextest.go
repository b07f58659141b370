// Package indextest reads an index as another program would: by the documented tables.
package indextest

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "modernc.org/sqlite"             // the driver "sqlite"
)

// Place is where an index is.
type Place struct{ Driver, Address, Prefix string }

// File is the place of an index in SQLite.
func File(path string) Place {
	return Place{Driver: "sqlite", Address: path + "?_pragma=busy_timeout(30000)"}
}

// Rows runs a query, in which @ stands before each table's name, and gives a line for each row.
func (p Place) Rows(t testing.TB, query string) (lines []string) {
	t.Helper()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	db, err := sql.Open(p.Driver, p.Address)
	check(err)
	defer db.Close()
	rows, err := db.Query(strings.ReplaceAll(query, "@", p.Prefix))
	check(err)
	defer rows.Close()
	columns, err := rows.Columns()
	check(err)
	for rows.Next() {
		values, fields := make([]string, len(columns)), make([]any, len(columns))
		for i := range values {
			fields[i] = &values[i]
		}
		check(rows.Scan(fields...))
		lines = append(lines, strings.Join(values, "|"))
	}
	check(rows.Err())
	return lines
}

// Dump is every row of every table.
func (p Place) Dump(t testing.TB) (lines []string) {
	t.Helper()
	for _, table := range []string{"about", "files", "chunks", "vectors"} {
		for _, row := range p.Rows(t, "SELECT * FROM @"+table+" ORDER BY 1, 2") {
			lines = append(lines, fmt.Sprintf("%s %q", table, row))
		}
	}
	return lines
}
