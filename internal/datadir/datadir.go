// Package datadir keeps the data folder: who may read it, the admin token in
// it, and the address of the server that runs on it.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"syscall"

	"github.com/ecluse/ecluse/internal/problem"
)

// Dir is the absolute path of a data folder.
type Dir string

// Default is the data folder of a project file, or of a folder of them.
func Default(configFile string) string {
	if info, err := os.Stat(configFile); err == nil && info.IsDir() {
		return filepath.Join(configFile, ".ecluse")
	}
	return filepath.Join(filepath.Dir(configFile), ".ecluse")
}

// Open creates the folder if need be, private to its owner and ignored by git.
func Open(path string) (Dir, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	dir := Dir(absolute)
	if owner, foreign := dir.otherOwner(); foreign {
		return "", problem.New(problem.Invalid,
			"the data folder %s belongs to %s, who could not use the files that root would leave in it: run this with sudo -u %[2]s", path, owner)
	}
	if err := dir.prepare(); err != nil {
		return "", problem.New(problem.Invalid,
			"cannot use %s as the data folder: %w; give --data a folder of its own that this user may write", path, err)
	}
	return dir, nil
}

// Join is the path of something in the folder.
func (d Dir) Join(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// otherOwner names the folder's owner, as sudo takes it, if root is about to use
// another user's folder. Its permissions keep out everyone else.
func (d Dir) otherOwner() (name string, foreign bool) {
	var status syscall.Stat_t
	if os.Geteuid() != 0 || syscall.Stat(string(d), &status) != nil || status.Uid == 0 {
		return "", false
	}
	id := fmt.Sprint(status.Uid)
	if account, err := user.LookupId(id); err == nil {
		return account.Username, true
	}
	return "'#" + id + "'", true
}

func (d Dir) prepare() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(string(d))
	if err != nil {
		return err
	}
	// Closing either kind of folder, or hiding it from git, would harm its other uses.
	if info.Mode()&fs.ModeSticky != 0 {
		return errors.New("it is shared between users")
	}
	if _, err := os.Stat(d.Join(".git")); err == nil {
		return errors.New("it is the top of a git repository")
	}
	if info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(string(d), 0o700); err != nil {
			return err
		}
	}
	return d.writeOnce(".gitignore", "*\n")
}

// writeOnce creates a file whole, unless it exists. Of two racing writers, one wins.
func (d Dir) writeOnce(name, content string) error {
	if _, err := os.Stat(d.Join(name)); err == nil {
		return nil
	}
	file, err := d.draft([]byte(content))
	if err != nil {
		return err
	}
	defer discard(file)
	if err := os.Link(file.Name(), d.Join(name)); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// draft returns an open private file, with its content on disk, under a passing name.
func (d Dir) draft(content []byte) (*os.File, error) {
	file, err := os.CreateTemp(string(d), ".draft-")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync()); err != nil {
		discard(file)
		return nil, err
	}
	return file, nil
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
