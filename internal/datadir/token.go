package datadir

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ecluse/ecluse/internal/problem"
)

// AdminTokenFile is the name of the file that holds the admin token.
const AdminTokenFile = "admin-token"

// AdminToken returns the admin token, which the first call writes.
func (d Dir) AdminToken() (string, error) { return d.token(AdminTokenFile) }

// LocalToken stands in for an admin token that must stay off the disk, so that
// commands on this folder still reach the server. It lasts across restarts,
// because those commands reconnect with it, and changes when given does.
func (d Dir) LocalToken(given string) (string, error) {
	key, err := d.token("local-key")
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(given))
	return "ecl_" + hex.EncodeToString(mac.Sum(nil)), nil
}

func (d Dir) token(name string) (string, error) {
	if err := d.writeOnce(name, "ecl_"+rand.Text()+"\n"); err != nil {
		return "", err
	}
	content, err := os.ReadFile(d.Join(name))
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	words := strings.Fields(string(text))
	if err != nil || len(words) != 1 {
		return "", problem.New(problem.Invalid, "%s must hold one token: delete it to have a new one made", d.Join(name))
	}
	return words[0], nil
}
