package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/dustin/go-humanize"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) showArtifacts(detail service.Detail) {
	if len(detail.Artifacts) == 0 {
		return
	}
	c.heading("Artifacts")
	table := terminal.Table{Indent: 2}
	for _, artifact := range detail.Artifacts {
		table.Add(artifact.Name, humanize.IBytes(uint64(artifact.Size)))
	}
	c.stdout.Table(&table)
	c.stdout.Print("  Save: ", c.hint("show", detail.ID, "--artifact", shellQuote(detail.Artifacts[0].Name)))
}

// saveArtifact replaces a file only when output names it: otherwise the name is a hook's choice.
func (c *cli) saveArtifact(ctx context.Context, s service.Service, id job.ID, name, output string) error {
	content, err := s.Artifact(ctx, id, name)
	if err != nil {
		return err
	}
	defer content.Close()
	if output == "-" {
		_, err := io.Copy(c.exactStdout(), content)
		return err
	}
	mode := os.O_TRUNC
	if output == "" {
		output, mode = path.Base(name), os.O_EXCL
	}
	file, err := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return problem.New(problem.Conflict, "%s exists: replace it, or choose another name, with --output FILE", output)
	} else if err != nil {
		return err
	}
	size, err := io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return c.result(job.Artifact{Name: output, Size: size}, func() {
		c.stdout.Printf("Saved %s (%s).", output, humanize.IBytes(uint64(size)))
	})
}

// exactStdout leaves bytes as they are, unless they would reach a terminal.
func (c *cli) exactStdout() io.Writer {
	if terminal.IsTerminal(os.Stdout) {
		return c.stdout
	}
	return os.Stdout
}
