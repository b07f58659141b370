package daemon

import (
	"fmt"
	"io"
	"strings"

	"github.com/ecluse/ecluse/internal/console"
	"github.com/ecluse/ecluse/internal/datadir"
	"github.com/ecluse/ecluse/internal/terminal"
)

// admin is the admin's credentials.
type admin struct {
	// token is the one that the user knows, and local the one that commands on
	// the data folder use. They differ when token must stay off the disk.
	token, local string
	// source says where the user finds token.
	source string
}

func findAdmin(dir datadir.Dir, given string) (admin, error) {
	if given = strings.TrimSpace(given); given != "" {
		local, err := dir.LocalToken(given)
		return admin{token: given, local: local, source: "ECLUSE_TOKEN"}, err
	}
	token, err := dir.AdminToken()
	return admin{token: token, local: token, source: dir.Join(datadir.AdminTokenFile)}, err
}

// greet shows the token on a terminal alone. Anything else is probably a log,
// which is kept for longer and read by more people.
func (a admin) greet(out io.Writer, address string) {
	if terminal.IsTerminal(out) {
		fmt.Fprintln(out, "Sign in at", console.SignInLink(address, a.token))
		return
	}
	fmt.Fprintf(out, "Sign in at %s with the token in %s, or run `ecluse token` for a link\n", console.SignInLink(address, "TOKEN"), a.source)
}
