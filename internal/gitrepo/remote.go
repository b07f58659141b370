package gitrepo

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
)

const (
	// remoteName is defined for each call, so that no address is ever saved.
	remoteName = "ecluse-source"

	listPatience  = time.Minute
	fetchPatience = 5 * time.Minute

	// credentialHelper answers from the environment, which no process list shows.
	credentialHelper = `!f() { test "$1" = get && ` +
		`printf 'username=%s\npassword=%s\n' "$ECLUSE_GIT_USER" "$ECLUSE_GIT_PASSWORD"; }; f`
)

// remote is a server's address, apart from the credentials for it.
type remote struct {
	address string
	// site is the scheme and host that may have the credentials; empty for ssh.
	site           string
	user, password string
}

func (r *Repo) parseRemote() (*remote, error) {
	address := r.source.URL
	scheme, _, hasScheme := strings.Cut(address, "://")
	switch scheme = strings.ToLower(scheme); {
	case strings.HasPrefix(address, "-"), !hasScheme && strings.Contains(address, "::") && !strings.Contains(address, "["),
		hasScheme && !slices.Contains([]string{"https", "http", "ssh", "git"}, scheme):
		return nil, r.problem(problem.Invalid, "its url must be an https or ssh address, or a local path")
	case scheme != "https" && scheme != "http":
		return &remote{address: address}, nil
	}

	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		// The parser's error would quote a password.
		return nil, r.problem(problem.Invalid, "its url is not a valid address, such as https://example.com/team/app.git")
	}
	password, _ := parsed.User.Password()
	server := &remote{
		site:     parsed.Scheme + "://" + parsed.Host,
		user:     parsed.User.Username(),
		password: cmp.Or(strings.TrimSpace(r.source.Token), password),
	}
	if server.user == "" && server.password != "" {
		server.user = tokenUser(parsed.Hostname())
	}
	if strings.ContainsAny(server.user+server.password, "\r\n\x00") {
		return nil, r.problem(problem.Invalid, "its token holds a line break; give the token alone")
	}
	parsed.User = nil
	server.address = parsed.String()
	return server, nil
}

// tokenUser is the user name that a forge expects beside an access token.
func tokenUser(host string) string {
	if host == "bitbucket.org" {
		return "x-token-auth"
	}
	return "x-access-token"
}

// call prepares a command that reaches the server. It sees the user's ssh,
// proxy, certificate and credential settings, but can never prompt.
func (r *Repo) call(patience time.Duration, args ...string) (*command, error) {
	server, err := r.parseRemote()
	if err != nil {
		return nil, err
	}
	c := r.git(args...)
	c.remote, c.patience = server, patience
	c.env = []string{
		"GIT_ALLOW_PROTOCOL=https:http:ssh:git", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=",
		"SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
	}
	c.config = []string{
		"remote." + remoteName + ".url", server.address,
		"gc.auto", "0", "maintenance.auto", "false",
		"fetch.unpackLimit", "1", "fetch.writeCommitGraph", "false",
	}
	if server.password != "" {
		// The user's own helpers must neither answer first nor store the token.
		c.config = append(c.config, "credential.helper", "")
	}
	if server.user != "" {
		c.env = append(c.env, "ECLUSE_GIT_USER="+server.user, "ECLUSE_GIT_PASSWORD="+server.password)
		c.config = append(c.config, "credential."+server.site+".username", server.user,
			"credential."+server.site+".helper", credentialHelper)
	}
	return c, nil
}

// mask removes the address and the secret from what git or the server said. A
// user name with no password is how some forges take a token.
func (s *remote) mask(text string) string {
	text = strings.ReplaceAll(text, s.address, "<url>")
	if secret := cmp.Or(s.password, s.user); secret != "" {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// advice names the likely cause of a failed call, and its mend.
func (s *remote) advice(stderr string) string {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(stderr, phrase) })
	}
	switch refused := says("Authentication failed", "could not read Username", "error: 401", "error: 403"); {
	case refused && s.password != "":
		return "its server refused the token; give one that is valid and may read the repository"
	case refused:
		return "its server wants credentials; set the repo's token"
	case says("Host key verification failed"):
		return "ssh does not trust its server; connect once with ssh, or add the host to known_hosts"
	case says("Permission denied ("):
		return "its server refused the ssh key; load a key that may read the repository"
	case says("not found", "does not appear to be a git repository"):
		return "its server has no such repository; check the url, and the token if it is private"
	default:
		return "cannot fetch from its server; check the url and the network"
	}
}
