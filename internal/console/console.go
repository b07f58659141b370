// Package console serves the web console: static files that talk to the public
// API and socket. Every address in them is relative, so the console works under
// any path that has the API beside it.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/ecluse/ecluse/internal/wire"
)

// policy allows no inline script or style, no other origin, and no markup made from a string.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed page
var embedded embed.FS

// Handler serves the page at "/", and its files under "/console/". It needs no
// token: the page holds no data until it has one for the API.
func Handler() http.Handler {
	load := sync.OnceValue(func() map[string]file {
		files, err := assemble()
		if err != nil {
			panic(err) // The files are part of the binary.
		}
		return files
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		found, ok := load()[r.URL.Path]
		switch {
		case !ok:
			wire.Refuse(w, r, wire.NewProblem(http.StatusNotFound,
				fmt.Sprintf("nothing is at %s: the console is at /, and /openapi.json lists the routes", r.URL.Path)))
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", http.MethodGet)
			wire.Refuse(w, r, wire.NewProblem(http.StatusMethodNotAllowed, "the console only takes GET: /openapi.json lists the routes"))
		default:
			found.serve(w)
		}
	})
}

// SignInLink opens the console of a server with a token, which the browser sends to no proxy.
func SignInLink(server, token string) string {
	return strings.TrimRight(server, "/") + "/#token=" + url.QueryEscape(token)
}

type file struct {
	content            []byte
	mediaType, caching string
}

func (f file) serve(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", f.mediaType)
	header.Set("Cache-Control", f.caching)
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	_, _ = w.Write(f.content)
}

// mediaType does not ask the machine, whose table may be wrong: browsers refuse
// a module of any other type.
func mediaType(name string) string {
	return map[string]string{
		".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
		".svg": "image/svg+xml", ".LICENSE": "text/plain; charset=utf-8",
	}[path.Ext(name)]
}

// assemble gives each file its address. The folder is named after the content of
// them all, so a browser keeps them for good and never mixes two versions.
func assemble() (map[string]file, error) {
	var index struct {
		Folder string
		// Modules are asked for at once, rather than import by import.
		Modules []string
	}
	contents, digest := map[string][]byte{}, sha256.New()
	err := fs.WalkDir(embedded, "page", func(source string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(source, "page/")
		if err != nil || mediaType(name) == "" {
			return err
		}
		if path.Ext(name) == ".js" {
			index.Modules = append(index.Modules, name)
		}
		contents[name], err = embedded.ReadFile(source)
		fmt.Fprintf(digest, "%s\n%s", name, contents[name])
		return err
	})
	if err != nil {
		return nil, err
	}
	index.Folder = fmt.Sprintf("console/%.6x", digest.Sum(nil))

	var page bytes.Buffer
	if err := template.Must(template.ParseFS(embedded, "page/index.html")).Execute(&page, index); err != nil {
		return nil, err
	}
	files := map[string]file{"/": {page.Bytes(), "text/html; charset=utf-8", "no-cache"}}
	for name, content := range contents {
		files[path.Join("/", index.Folder, name)] = file{content, mediaType(name), "public, max-age=31536000, immutable"}
	}
	return files, nil
}
