package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"

	"github.com/ecluse/ecluse/internal/problem"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the missing migrations in one transaction under the writer's
// lock, so that processes which start together, or crash, leave a whole format.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return s.use(ctx, s.writer, func(v *View) error {
		s.beginWrite(v, func() { v.script("CREATE TABLE IF NOT EXISTS format (version INTEGER PRIMARY KEY)") })
		var stored, known int
		v.one("SELECT max(version) FROM format", nil, integer(&stored))
		for _, file := range files {
			_, err := fmt.Sscanf(path.Base(file), "%4d", &known)
			if v.fail(err); known <= stored {
				continue
			}
			text, err := migrations.ReadFile(file)
			v.fail(err)
			v.script(string(text))
			v.exec("INSERT INTO format VALUES (?)", known)
		}
		if known > stored {
			s.tune(v)
		}
		v.exec("COMMIT")
		if stored > known {
			return problem.New(problem.Conflict,
				"the store has format %d, and this ecluse knows formats up to %d: upgrade ecluse", stored, known)
		}
		return nil
	})
}

func (v *View) script(text string) {
	if v.err == nil {
		v.err = v.session.script(v.ctx, text)
	}
}
