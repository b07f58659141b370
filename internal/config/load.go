package config

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// LoadAll reads the files that [Find] gives for paths, and checks them against one another.
func LoadAll(paths []string, lookupEnv func(string) (string, bool)) ([]*Project, error) {
	files, err := Find(paths)
	if err != nil {
		return nil, err
	}
	var (
		readers  []*reader
		projects []*Project
		mistakes Mistakes
	)
	byName, allParsed := map[string]*Project{}, true
	for _, file := range files {
		r := readFile(file, lookupEnv)
		if readers = append(readers, r); r.project == nil {
			allParsed = false
			continue
		}
		twin := slices.IndexFunc(projects, func(p *Project) bool { return strings.EqualFold(p.Name, r.project.Name) })
		if twin >= 0 {
			r.fail(r.nameLine, "this project has the same name as the one in %s: give each its own, as in \"project: docs\"", projects[twin].File)
		}
		byName[r.project.Name] = r.project
		projects = append(projects, r.project)
	}
	if !allParsed {
		byName = nil // A project that seems to be missing may be in the broken file.
	}
	for _, r := range readers {
		if r.checkReferences(byName); len(r.mistakes) > 0 {
			mistakes = append(mistakes, r.allMistakes()...)
		}
	}
	if mistakes != nil {
		return nil, mistakes.asError()
	}
	return projects, nil
}

// allMistakes adds what the machine lacks, so that one look shows all there is to mend.
func (r *reader) allMistakes() Mistakes {
	if r.project == nil {
		return r.mistakes
	}
	return slices.Concat(r.mistakes, r.project.lacking())
}

// Names gives the project of each file that [Find] gives for paths. It checks nothing else, and so is quick.
func Names(paths []string, lookupEnv func(string) (string, bool)) ([]string, error) {
	files, err := Find(paths)
	var names []string
	for _, file := range files {
		r := newReader(file, lookupEnv)
		if root, absolute := r.open(); root != nil {
			top := value{r: r, node: root, line: root.Line}
			names = append(names, readName(&fields{value: top, given: top.entries()}, defaultName(absolute)))
		}
		if len(r.mistakes) > 0 {
			return nil, r.mistakes.asError()
		}
	}
	return names, err
}

func defaultName(file string) string { return nameFromFolder(filepath.Base(filepath.Dir(file))) }

// readFile leaves the reader's project nil when the file is not YAML.
func readFile(file string, lookupEnv func(string) (string, bool)) *reader {
	r := newReader(file, lookupEnv)
	if root, absolute := r.open(); root != nil {
		r.readProject(root, filepath.Dir(absolute), defaultName(absolute))
		r.project.File = absolute
	}
	return r
}

// open parses the reader's file. The root is nil after a mistake.
func (r *reader) open() (root *yaml.Node, absolute string) {
	absolute, err := filepath.Abs(r.file)
	var content []byte
	if err == nil {
		content, err = readStart(r.file, maxFileBytes+1)
	}
	switch {
	case err != nil:
		r.fail(0, "%s", unreadable(err))
	case len(content) > maxFileBytes:
		r.fail(0, "the file is above %d MiB: split it into several projects", maxFileBytes>>20)
	default:
		root = r.parse(content)
	}
	return root, absolute
}

func readStart(file string, limit int64) ([]byte, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(io.LimitReader(opened, limit))
}
