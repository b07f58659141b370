package store

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// postgresTypes spells SQLite's types. Text sorts by its bytes, as it does there.
var (
	postgresTypes = map[string]string{
		"INTEGER": "BIGINT", "BLOB": "BYTEA", "REAL": "DOUBLE PRECISION", "TEXT": `TEXT COLLATE "C"`, "WITHOUT ROWID": "",
	}
	sqliteTypes = regexp.MustCompile(`\b(INTEGER|BLOB|REAL|TEXT|WITHOUT ROWID)\b`)
	parameters  = regexp.MustCompile(`'[^']*'|\?|(NOT )?IN \(\{rows\}\)|\{rows\}`)
)

func postgresSchema(migration string) string {
	return sqliteTypes.ReplaceAllStringFunc(migration, func(name string) string { return postgresTypes[name] })
}

// postgresQuery numbers a query's parameters, with an array for each column of its rows.
func postgresQuery(query string, args []any) string {
	number := 0
	return parameters.ReplaceAllStringFunc(query, func(match string) string {
		if match[0] == '\'' || len(args) == 0 {
			return match
		}
		table, isTable := args[0].(rows)
		if args = args[1:]; !isTable {
			number++
			return fmt.Sprint("$", number)
		}
		var arrays, columns []string
		for i, value := range table.values[:table.width] {
			number++
			arrays = append(arrays, fmt.Sprintf("$%d::%s[]", number, postgresType(value)))
			columns = append(columns, fmt.Sprintf("unnest(%s) AS column%d", arrays[i], i+1))
		}
		// ANY is always an index condition, where a join may be turned inside out.
		if table.width == 1 && strings.HasPrefix(match, "IN") {
			return "= ANY(" + arrays[0] + ")"
		}
		return strings.Replace(match, rowsMarker, "SELECT "+strings.Join(columns, ", "), 1)
	})
}

func postgresType(value any) string {
	switch value.(type) {
	case bool:
		return "bool"
	case string:
		return "text"
	case []byte:
		return "bytea"
	default:
		return "int8"
	}
}

func postgresArgs(args []any) []any {
	converted := make([]any, 0, len(args))
	for _, arg := range args {
		table, isTable := arg.(rows)
		if !isTable {
			converted = append(converted, postgresValue(arg))
		}
		for i := range table.width {
			converted = append(converted, postgresArray{table, i})
		}
	}
	return converted
}

// postgresValue strips a value of its named type, as database/sql does for SQLite.
func postgresValue(value any) any {
	if plain, err := driver.DefaultParameterConverter.ConvertValue(value); err == nil {
		value = plain
	}
	if text, isText := value.(string); isText {
		return postgresText(text)
	}
	return value
}

// postgresText replaces what PostgreSQL would refuse, and fail a whole tick for.
func postgresText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// postgresArray is one column of rows, as pgx reads an array.
type postgresArray struct {
	rows
	column int
}

func (a postgresArray) Dimensions() []pgtype.ArrayDimension {
	return []pgtype.ArrayDimension{{Length: int32(len(a.values) / a.width), LowerBound: 1}}
}

func (a postgresArray) Index(i int) any {
	value := a.values[i*a.width+a.column]
	if text, isText := value.(string); isText {
		return postgresText(text)
	}
	return value
}

func (a postgresArray) IndexType() any { return a.values[a.column] }
