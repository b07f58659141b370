package httpcall

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"mime"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/retry"
)

const jsonType = "application/json"

// body can be read more than once: to sign it, then to send it.
type body struct {
	content   io.ReaderAt
	size      int64
	mediaType string
}

func (b body) reader() io.Reader {
	// net/http sends headers and body in one packet only for a reader that it knows.
	switch content := b.content.(type) {
	case *bytes.Reader:
		return new(*content)
	case *strings.Reader:
		return new(*content)
	}
	return io.NewSectionReader(b.content, 0, b.size)
}

func (b body) close() {
	if file, ok := b.content.(io.Closer); ok {
		_ = file.Close() // It was only read.
	}
}

type bodySource func(event job.Event, data *render.Data) (body, error)

func noBody(job.Event, *render.Data) (body, error) { return body{content: bytes.NewReader(nil)}, nil }

func eventBody(event job.Event, _ *render.Data) (body, error) {
	encoded, err := plainjson.Marshal(event)
	return body{bytes.NewReader(encoded), int64(len(encoded)), jsonType}, err
}

func templateBody(template *render.Template) bodySource {
	return func(_ job.Event, data *render.Data) (body, error) {
		text, err := template.Render(data)
		return body{strings.NewReader(text), int64(len(text)), jsonType}, err
	}
}

func fileBody(dir string, template *render.Template) bodySource {
	return func(_ job.Event, data *render.Data) (body, error) {
		name, err := template.Render(data)
		if err != nil {
			return body{}, err
		}
		opened, err := openWithin(dir, name)
		if err != nil {
			return body{}, &retry.Error{
				Verdict: retry.VerdictPermanent, Kind: "body_file",
				Err: fmt.Errorf("body_file %q must be a file inside %s: %w", name, dir, err),
			}
		}
		return opened, nil
	}
}

// openWithin leaves dir neither by .. nor by a link, and does not wait on a FIFO.
func openWithin(dir, name string) (body, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return body{}, err
	}
	defer root.Close()
	if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsAbs(name) {
		name = relative
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return body{}, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err != nil {
		_ = file.Close()
		return body{}, err
	}
	return body{file, info.Size(), cmp.Or(mime.TypeByExtension(filepath.Ext(name)), "application/octet-stream")}, nil
}
