package command

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/retry"
)

// saveArtifacts keeps the regular files under dir, and notes in the log what it
// leaves. Its error says that a file which the command meant to keep was lost.
func saveArtifacts(dir string, attempt job.Attempt) error {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		job.Note(attempt, "$ECLUSE_ARTIFACTS is no longer a folder, so no artifact was kept")
		return nil //nolint:nilerr // There is nothing to lose.
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return artifactError(err)
	}
	defer root.Close()

	var first error
	lose := func(err error) {
		job.Note(attempt, "%v", err)
		if first == nil {
			first = artifactError(err)
		}
	}
	files := 0
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			return nil
		case !entry.Type().IsRegular():
			job.Note(attempt, "the artifact %q was left out, because it is not a regular file", name)
		case files == job.MaxArtifacts:
			lose(fmt.Errorf("only the first %d artifacts were kept; pack them in an archive", job.MaxArtifacts))
			return fs.SkipAll
		default:
			files++
			err = saveArtifact(root, name, attempt)
		}
		if err != nil {
			lose(fmt.Errorf("the artifact %q was not kept: %w", name, err))
		}
		return nil
	})
	return first
}

func saveArtifact(root *os.Root, name string, attempt job.Attempt) error {
	file, size, err := openRegular(root.OpenFile, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if size > job.MaxArtifactBytes {
		return fmt.Errorf("it is larger than %d MiB", job.MaxArtifactBytes>>20)
	}
	return attempt.SaveArtifact(name, io.LimitReader(file, size))
}

func artifactError(err error) error {
	return &retry.Error{Verdict: retry.Judge(err).Verdict, Kind: "artifact", Err: err}
}
