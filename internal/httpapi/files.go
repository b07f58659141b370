package httpapi

import (
	"context"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/wire"
)

// A hook writes logs and artifacts, so they are served as inert bytes: on this
// origin, a page could read the console's token.
const (
	inertPolicy  = "default-src 'none'; sandbox"
	logType      = "text/plain; charset=utf-8"
	artifactType = "application/octet-stream"
)

func (a *API) routeFiles() {
	log := a.register(route{"getLog", "GET /jobs/{id}/log", "Get the next part of a job's log"}, a.getLog).Responses["200"]
	log.Content = bytesContent("text/plain")
	log.Headers[wire.LogCompleteHeader] = &huma.Header{
		Description: "Whether the job has ended and nothing follows", Schema: &huma.Schema{Type: huma.TypeBoolean},
	}
	artifact := a.register(route{"getArtifact", "GET /jobs/{id}/artifacts/{path}", "Download an artifact"}, a.getArtifact)
	artifact.Responses["200"].Content = bytesContent(artifactType)
}

type logParams struct {
	JobPath
	Offset int64 `query:"offset" minimum:"0" doc:"How many bytes have been read so far"`
}

func (a *API) getLog(ctx context.Context, params *logParams) (*huma.StreamResponse, error) {
	id, err := params.id()
	if err != nil {
		return nil, err
	}
	part, err := a.service.Log(ctx, id, params.Offset)
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		reply.SetHeader("Content-Type", logType)
		reply.SetHeader("Content-Security-Policy", inertPolicy)
		reply.SetHeader(wire.LogCompleteHeader, strconv.FormatBool(part.Complete))
		_, _ = reply.BodyWriter().Write(part.Data)
	}}, err
}

type artifactParams struct {
	JobPath
	Name string `path:"path" doc:"The artifact's name, which may hold slashes"`
}

func (a *API) getArtifact(ctx context.Context, params *artifactParams) (*huma.StreamResponse, error) {
	id, err := params.id()
	if err != nil {
		return nil, err
	}
	content, err := a.service.Artifact(ctx, id, params.Name)
	return a.download(ctx, content, artifactType, path.Base(params.Name)), err
}

// download sends content as a file, and closes it.
func (a *API) download(ctx context.Context, content io.ReadCloser, mediaType, name string) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		defer content.Close()
		exchangeOf(ctx).allowWriting(a.limits.LongTransfer)
		reply.SetHeader("Content-Type", mediaType)
		reply.SetHeader("Content-Security-Policy", inertPolicy)
		reply.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		if _, err := io.Copy(reply.BodyWriter(), content); err != nil {
			if problem.KindOf(err) != "" {
				a.logger.Error("a download was cut short", "file", name, "error", err)
			}
			panic(http.ErrAbortHandler) // Part of a file must not pass for the whole.
		}
	}}
}
