package httpcall

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
)

// signer is a Standard Webhooks key. The reference library is not used to sign,
// because it needs the whole body in memory.
type signer []byte

// newSigner reads a secret as the receivers' libraries do: base64, after an
// optional whsec_. Other text is the key itself, which they call a raw secret.
func newSigner(secret string) (signer, error) {
	encoded, prefixed := strings.CutPrefix(strings.TrimSpace(secret), "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil && prefixed {
		key, err = base64.RawStdEncoding.DecodeString(encoded)
	}
	switch {
	case err == nil && len(key) > 0:
		return key, nil
	case prefixed:
		return nil, problem.New(problem.Invalid, "whsec_ must be followed by base64, such as `openssl rand -base64 32` prints")
	default:
		return signer(secret), nil
	}
}

func (key signer) sign(header http.Header, id string, now time.Time, body io.Reader) error {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	if _, err := io.Copy(mac, io.MultiReader(strings.NewReader(id+"."+timestamp+"."), body)); err != nil {
		return fmt.Errorf("read the body to sign it: %w", err)
	}
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return nil
}
