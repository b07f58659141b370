package config

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/ecluse/ecluse/internal/render"
)

// HTTP is a request. URL, the values of Headers, Body and BodyFile are templates.
type HTTP struct {
	URL, Method string
	// Headers has its names in canonical form.
	Headers map[string]string
	// With neither Body nor BodyFile, the body is the event.
	Body string
	// BodyFile is relative to BodyDir, an absolute path that it may not leave.
	BodyFile, BodyDir string
	// Secret signs the request.
	Secret string
}

func readHTTP(hook *Hook, hookKeys *fields) {
	f := hookKeys.get("http").fields()
	defer f.done()
	call := &HTTP{}
	hook.HTTP = call
	call.URL, _ = f.need("url").template(render.URL())
	call.Method = cmp.Or(f.get("method").choice(http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut,
		http.MethodPatch, http.MethodDelete, http.MethodOptions), http.MethodPost)
	call.Headers = f.get("headers").headers(func(v value) (string, bool) { return v.template(render.Header()) })
	call.Body, _ = f.get("body").template(render.Body(call.Headers["Content-Type"]))
	call.readBodyFile(f)
	secret, ok := f.get("secret").word()
	if call.Secret = secret; ok && secret == "" {
		f.get("secret").fail("is empty, so requests would go unsigned: give it a value, or remove the key")
	}
}

func (call *HTTP) readBodyFile(f *fields) {
	file, dir := f.get("body_file"), f.get("body_dir")
	call.BodyFile, _ = file.template(render.Text())
	folder, _ := dir.word()
	switch {
	case !file.present():
		if dir.present() {
			dir.fail("goes only with body_file: add that, or remove this")
		}
	case f.get("body").present():
		file.fail("cannot stand beside body: keep one")
	case call.BodyFile == "" && file.is(yaml.ScalarNode):
		file.fail("is empty: give it a path, or remove the key")
	case dir.present():
		call.BodyDir = f.r.absolute(folder)
	case strings.Contains(call.BodyFile, "{{"):
		file.fail("is a template, so it needs body_dir: the folder that it may not leave")
	default:
		path := f.r.absolute(call.BodyFile)
		call.BodyDir, call.BodyFile = filepath.Dir(path), filepath.Base(path)
	}
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// headers reads each value with read.
func (v value) headers(read func(value) (string, bool)) map[string]string {
	headers := map[string]string{}
	for _, header := range v.entries() {
		name := http.CanonicalHeaderKey(header.key)
		text, _ := read(header.value)
		text = strings.TrimSpace(text)
		switch _, repeated := headers[name]; {
		case !headerName.MatchString(name):
			header.fail("a header's name has no spaces, colons or accents")
		case repeated:
			header.fail("is already set, in another letter case: remove one of the two")
		case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			header.fail("a header's value must stay on one line")
		}
		headers[name] = text
	}
	return headers
}
