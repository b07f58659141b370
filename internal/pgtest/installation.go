package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// ErrNotInstalled is Start's error where there are no server programs.
var ErrNotInstalled = errors.New(
	"no PostgreSQL server is installed: run `apt install postgresql` or `brew install postgresql`, or put initdb on PATH")

type installation struct {
	bin string
	// owner runs the server in place of root, which PostgreSQL refuses.
	owner *syscall.Credential
}

func findInstallation() (installation, error) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		programs = append(programs, onPath)
	}
	if len(programs) == 0 {
		return installation{}, ErrNotInstalled
	}
	return installationIn(filepath.Dir(programs[len(programs)-1]))
}

// VectorVariable names the folder of a PostgreSQL that has pgvector: the one that holds its bin.
const VectorVariable = "ECLUSE_TEST_PGVECTOR"

func findVectorInstallation() (installation, error) {
	prefix := os.Getenv(VectorVariable)
	if prefix == "" {
		return installation{}, fmt.Errorf("%w; for pgvector, set %s to the folder of one that has it", ErrNotInstalled, VectorVariable)
	}
	return installationIn(filepath.Join(prefix, "bin"))
}

func installationIn(bin string) (installation, error) {
	found := installation{bin: bin}
	if os.Geteuid() != 0 {
		return found, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return found, fmt.Errorf("PostgreSQL does not run as root: %w", err)
	}
	uid, _ := strconv.ParseUint(account.Uid, 10, 32)
	gid, _ := strconv.ParseUint(account.Gid, 10, 32)
	found.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return found, nil
}

func (i installation) program(name string) string { return filepath.Join(i.bin, name) }

// tempDir is under /tmp for another owner, who may not be let into TMPDIR.
func (i installation) tempDir() (string, error) {
	if i.owner == nil {
		return os.MkdirTemp("", "pgtest-")
	}
	dir, err := os.MkdirTemp("/tmp", "pgtest-")
	if err != nil {
		return "", err
	}
	return dir, os.Chown(dir, int(i.owner.Uid), int(i.owner.Gid))
}
