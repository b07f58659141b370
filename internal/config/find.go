package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FileName is the project file that a folder is expected to hold.
const FileName = "ecluse.yaml"

const shortFileName = "ecluse.yml"

// Find lists the project files at paths, each once. A folder stands for its
// ecluse.yaml or ecluse.yml or, if it has neither, for each of its YAML files.
func Find(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			absolute, err := filepath.Abs(file)
			if err != nil {
				return nil, wholeFile(file, unreadable(err))
			}
			if !seen[absolute] {
				seen[absolute], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

// filesAt returns at least one file, or an error.
func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(path) == FileName {
		short := filepath.Join(filepath.Dir(path), shortFileName)
		if _, err := os.Stat(short); err == nil {
			return []string{short}, nil
		}
	}
	if err != nil {
		return nil, wholeFile(path, unreadable(err))
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, wholeFile(path, unreadable(err))
	}
	var usual, others []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || strings.HasPrefix(name, "."):
		case name == FileName || name == shortFileName:
			usual = append(usual, filepath.Join(path, name))
		case slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))):
			others = append(others, filepath.Join(path, name))
		}
	}
	switch {
	case len(usual) > 1:
		return nil, wholeFile(path, "the folder holds both "+FileName+" and "+shortFileName+": remove one")
	case len(usual) == 1:
		return usual, nil
	case len(others) == 0:
		return nil, wholeFile(path, "the folder holds no project file: run `ecluse init` there to write one")
	}
	return others, nil
}

func wholeFile(path, message string) error { return Mistakes{{File: path, Message: message}}.asError() }

func unreadable(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "no such file: run `ecluse init` to write one, or name yours with --config"
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return "cannot be read: " + err.Error()
}
