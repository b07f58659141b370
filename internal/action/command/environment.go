package command

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ecluse/ecluse/internal/job"
)

const (
	// maxVariableBytes keeps the environment far below what exec refuses.
	maxVariableBytes = 32 << 10
	defaultPath      = "/usr/local/bin:/usr/bin:/bin"
)

// environment is a list of NAME=value, with no name twice.
type environment []string

func inherited(name string) bool {
	switch name {
	case "PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LANGUAGE",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO":
		return true
	}
	return strings.HasPrefix(name, "LC_")
}

func newEnvironment(parent []string, own map[string]string) environment {
	variables := environment{"PATH=" + defaultPath}
	for _, entry := range parent {
		if name, value, _ := strings.Cut(entry, "="); inherited(name) {
			variables = variables.with(name, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		variables = variables.with(name, own[name])
	}
	return variables
}

func (e environment) index(name string) int {
	return slices.IndexFunc(e, func(entry string) bool {
		return len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name
	})
}

func (e environment) get(name string) string {
	if i := e.index(name); i >= 0 {
		return e[i][len(name)+1:]
	}
	return ""
}

// with sets a variable. Like append, it may change e.
func (e environment) with(name, value string) environment {
	if i := e.index(name); i >= 0 {
		e[i] = name + "=" + value
		return e
	}
	return append(e, name+"="+value)
}

// forAttempt returns a copy of e with the variables that describe an attempt.
func (e environment) forAttempt(event job.Event, space *workspace) environment {
	e = append(make(environment, 0, len(e)+16), e...).
		with("ECLUSE_JOB_ID", event.Job.String()).
		with("ECLUSE_ATTEMPT", strconv.Itoa(event.Attempt)).
		with("ECLUSE_PROJECT", event.Project).
		with("ECLUSE_HOOK", event.Hook).
		with("ECLUSE_TRIGGER", string(event.Trigger)).
		with("ECLUSE_REPORT", space.reportPath()).
		with("ECLUSE_ARTIFACTS", space.artifactsPath()).
		with(markVariable, space.mark)
	if input, fits := inputText(event.Input); fits {
		e = e.with("ECLUSE_INPUT", input)
	}
	if push := event.Push; push != nil {
		e = e.with("ECLUSE_REPO", push.Repo).with("ECLUSE_COMMIT", push.After)
		if push.Branch != "" {
			e = e.with("ECLUSE_BRANCH", push.Branch)
		}
	}
	return e
}

func inputText(input json.RawMessage) (text string, fits bool) {
	if len(input) == 0 || len(input) > maxVariableBytes {
		return "", false
	}
	if input[0] != '"' || json.Unmarshal(input, &text) != nil {
		text = string(input)
	}
	return text, !strings.Contains(text, "\x00")
}

// withGateway also keeps calls to the gateway, and so the token, from a proxy.
func (e environment) withGateway(gateway, token string) environment {
	e = e.with("ECLUSE_GATEWAY", gateway).with("ECLUSE_JOB_TOKEN", token)
	proxied := slices.ContainsFunc([]string{"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"},
		func(name string) bool { return e.get(name) != "" })
	if !proxied {
		return e
	}
	direct := e.get("no_proxy")
	if direct == "" {
		direct = e.get("NO_PROXY")
	}
	if address, err := url.Parse(gateway); err == nil && direct != "*" {
		direct = strings.TrimPrefix(direct+","+address.Hostname(), ",")
	}
	return e.with("no_proxy", direct).with("NO_PROXY", direct)
}
