package forge

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
)

// clockTolerance is how far the time in GitLab's signature may be from ours.
const clockTolerance = 5 * time.Minute

// proof is a sender's claim to know the secret. It is written the body, as that
// arrives, so that a stranger cannot make the server hold any of it.
type proof struct {
	io.Writer
	holds func() bool
}

// verify accepts a delivery if any of its proofs holds: GitLab may send a token
// and a signature, of which the project file knows one.
func verify(header http.Header, body io.Reader, secret string, now time.Time) error {
	proofs := proofsIn(header, secret, now)
	if len(proofs) == 0 {
		return problem.New(problem.Unauthorized, "the delivery is not signed: set the webhook's secret at the forge")
	}
	var readers []io.Writer
	for _, proof := range proofs {
		readers = append(readers, proof)
	}
	if _, err := io.Copy(io.MultiWriter(readers...), body); err != nil {
		return problem.New(problem.Invalid, "cannot read the delivery: %w", err)
	}
	for _, proof := range proofs {
		if proof.holds() {
			return nil
		}
	}
	return problem.New(problem.Unauthorized,
		"the delivery's signature is wrong or out of date: give the forge the repo's webhook_secret, exactly")
}

func proofsIn(header http.Header, secret string, now time.Time) (proofs []proof) {
	if claimed := cmp.Or(header.Get("X-Forgejo-Signature"), header.Get("X-Gitea-Signature")); claimed != "" {
		signature := hexSignature(claimed, secret)
		if strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
			signature.Writer = &formPayload{decoded: signature.Writer}
		}
		proofs = append(proofs, signature)
	}
	// Bitbucket uses the header in which GitHub sends a SHA-1, which is not accepted.
	for _, name := range []string{"X-Hub-Signature-256", "X-Hub-Signature"} {
		if claimed, found := strings.CutPrefix(header.Get(name), "sha256="); found && claimed != "" {
			proofs = append(proofs, hexSignature(claimed, secret))
		}
	}
	if token := header.Get("X-Gitlab-Token"); token != "" {
		proofs = append(proofs, proof{io.Discard, func() bool { return sameText(token, secret) }})
	}
	if header.Get("Webhook-Signature") != "" {
		proofs = append(proofs, standardSignature(header, secret, now))
	}
	return proofs
}

func hexSignature(claimed, secret string) proof {
	mac := hmac.New(sha256.New, []byte(secret))
	return proof{mac, func() bool { return sameText(strings.ToLower(claimed), hex.EncodeToString(mac.Sum(nil))) }}
}

// standardSignature follows Standard Webhooks, as GitLab's signing token does.
func standardSignature(header http.Header, secret string, now time.Time) proof {
	stamp := header.Get("Webhook-Timestamp")
	mac := standardMAC(secret)
	fmt.Fprintf(mac, "%s.%s.", header.Get("Webhook-Id"), stamp)
	return proof{mac, func() bool {
		seconds, _ := strconv.ParseInt(stamp, 10, 64)
		expected := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
		for claimed := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
			if sameText(claimed, expected) {
				return now.Sub(time.Unix(seconds, 0)).Abs() <= clockTolerance
			}
		}
		return false
	}}
}

func standardMAC(secret string) hash.Hash {
	encoded, prefixed := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) == 0 {
		key = []byte(secret)
	}
	return hmac.New(sha256.New, key)
}

// sameText takes a time that tells nothing of either text, its length included.
func sameText(a, b string) bool {
	digestA, digestB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return hmac.Equal(digestA[:], digestB[:])
}

// formPayload decodes a form whose one field is payload, which is what Gitea signs.
type formPayload struct {
	decoded io.Writer
	inValue bool
	// escape is the start of a %XX that the last write cut in two.
	escape []byte
}

func (f *formPayload) Write(p []byte) (int, error) {
	text := append(f.escape, p...) //nolint:gocritic // escape is replaced below
	if !f.inValue {
		_, text, f.inValue = bytes.Cut(text, []byte("="))
	}
	whole := len(text)
	if last := bytes.LastIndexByte(text, '%'); last >= 0 && last > whole-len("%XX") {
		whole = last
	}
	f.escape = bytes.Clone(text[whole:])
	value, err := url.QueryUnescape(string(text[:whole]))
	if err == nil {
		_, err = io.WriteString(f.decoded, value)
	}
	return len(p), err
}
