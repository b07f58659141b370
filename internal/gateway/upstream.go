package gateway

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/secret"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/retry"
)

// Upstream is where one queue's calls go.
type Upstream struct {
	queue   string
	base    *url.URL
	headers http.Header
	policy  retry.Policy
	masker  secret.Masker
	guests  []string
}

// NewUpstream returns the upstream of a queue that has one. The jobs of the
// guest projects may call it too.
func NewUpstream(project *config.Project, queue *config.Queue, guests []string) (*Upstream, error) {
	if queue.Unset != nil {
		return nil, queue.Unset
	}
	base, err := url.Parse(queue.Upstream.URL)
	if err != nil {
		return nil, problem.New(problem.Invalid, "queue %s: the upstream's url is not an address", queue.Name)
	}
	u := &Upstream{
		queue: store.Qualify(project.Name, queue.Name), base: base, headers: http.Header{},
		policy: queue.Retry.Policy, guests: guests,
	}
	if base.User != nil {
		password, _ := base.User.Password()
		(&http.Request{Header: u.headers}).SetBasicAuth(base.User.Username(), password)
	}
	for name, value := range queue.Upstream.Headers {
		u.headers.Set(name, value)
	}
	u.masker = secret.NewMasker(u.keys(project.Secrets)...)
	base.User = nil
	return u, nil
}

// keys are the credentials that calls are given. No other secret is masked in
// replies, since one such as a model's name belongs there.
func (u *Upstream) keys(secrets []string) []string {
	// A user name with no password is how some providers take a key.
	password, _ := u.base.User.Password()
	keys, given := []string{cmp.Or(password, u.base.User.Username())}, u.base.RawQuery
	for name, values := range u.headers {
		if given += "\n" + values[0]; slices.Contains(credentialHeaders(), name) {
			keys = append(keys, lastWord(values[0]))
		}
	}
	for _, value := range secrets {
		if strings.Contains(given, value) {
			keys = append(keys, value)
		}
	}
	return keys
}

// resolve is the address of a path, still escaped, below the base.
func (u *Upstream) resolve(path, query string) (*url.URL, error) {
	target := *u.base
	if path != "" {
		target.RawPath = strings.TrimSuffix(u.base.EscapedPath(), "/") + path
		var err error
		if target.Path, err = url.PathUnescape(target.RawPath); err != nil || climbs(path) {
			return nil, problem.New(problem.Forbidden, "the path must stay below the upstream's own, with no .. in it")
		}
	}
	if target.RawQuery != "" && query != "" {
		target.RawQuery += "&"
	}
	target.RawQuery += query
	return &target, nil
}

// maxEscapes bounds how many times over a path is unescaped, each time at the cost of its length.
const maxEscapes = 16

// climbs looks for ".." as any server might read it: escaped several times, beside
// a backslash, or before a parameter or a control character. Past maxEscapes, it assumes one.
func climbs(path string) bool {
	unescape := strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";")
	for last, escapes := "", 0; path != last; escapes++ {
		if escapes > maxEscapes {
			return true
		}
		last, path = path, unescape.Replace(strings.ToLower(path))
	}
	for segment := range strings.SplitSeq(path, "/") {
		rest, dotted := strings.CutPrefix(segment, "..")
		if dotted && (rest == "" || strings.ContainsAny(rest[:1], ";%")) {
			return true
		}
	}
	return false
}

// authorize swaps the caller's credentials for the upstream's.
func (u *Upstream) authorize(header http.Header, token string) {
	for name, values := range header {
		if slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, token) }) {
			delete(header, name)
		}
	}
	// Without Accept-Encoding a reply arrives unpacked, so a key in it can be found.
	// The others could make a proxy in front of the upstream choose another host or path.
	for _, name := range append(credentialHeaders(),
		"Cookie", "Accept-Encoding", "Upgrade", "Connection", "X-Original-Url", "X-Rewrite-Url", "X-Forwarded-Prefix",
	) {
		header.Del(name)
	}
	maps.Copy(header, u.headers)
}

// conceal hides the key from a reply that echoes it, and keeps the upstream from
// setting cookies or cross-origin rules on this server.
func (u *Upstream) conceal(response *http.Response) error {
	for name, values := range response.Header {
		if name == "Set-Cookie" || strings.HasPrefix(name, "Access-Control-") {
			delete(response.Header, name)
		}
		for i, value := range values {
			values[i] = u.masker.Text(value)
		}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{u.masker.Reader(response.Body), response.Body}
	return nil
}
