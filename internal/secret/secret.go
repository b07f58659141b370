// Package secret keeps values taken from the environment out of whatever an
// action prints, returns or reports.
package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ecluse/ecluse/retry"
)

// mask stands in for a secret.
const mask = "***"

// minLength is the length in bytes from which a value is masked. A shorter one,
// such as a port or "true", protects nothing and turns up by chance everywhere.
const minLength = 6

// Masker knows a set of secrets. It is immutable, and its zero value masks nothing.
type Masker struct{ forms [][]byte }

// NewMasker masks each value, each line of it, and the password in it if it is
// a URL: as they are, and as JSON and URLs spell them.
func NewMasker(values ...string) Masker {
	var forms []string
	for _, value := range values {
		for _, part := range parts(value) {
			if len(part) >= minLength {
				forms = append(forms, spellings(part)...)
			}
		}
	}
	slices.Sort(forms)
	var masker Masker
	for _, form := range slices.Compact(forms) {
		masker.forms = append(masker.forms, []byte(form))
	}
	return masker
}

// WithToken also masks token, which holds nothing that JSON or a URL would escape.
func (m Masker) WithToken(token string) Masker {
	if len(token) < minLength {
		return m
	}
	return Masker{append(slices.Clip(m.forms), []byte(token))}
}

func parts(value string) []string {
	found := []string{strings.TrimSpace(value)}
	for line := range strings.Lines(value) {
		found = append(found, strings.TrimSpace(line))
	}
	if address, err := url.Parse(found[0]); err == nil {
		password, _ := address.User.Password()
		found = append(found, password)
	}
	return found
}

func spellings(text string) []string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	htmlSafe := string(quoted[1 : len(quoted)-1])
	plain := strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(htmlSafe)
	query := url.QueryEscape(text)
	percent := strings.ReplaceAll(query, "+", "%20")
	return []string{
		text, htmlSafe, plain, asciiOnly(plain), strings.ReplaceAll(asciiOnly(plain), "/", `\/`),
		query, percent, strings.ReplaceAll(percent, "%2F", "/"), url.PathEscape(text),
	}
}

func asciiOnly(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// Text masks a whole text.
func (m Masker) Text(text string) string {
	if len(m.forms) == 0 {
		return text
	}
	var out strings.Builder
	stream := m.Stream(&out)
	stream.emit([]byte(text), len(text))
	return out.String()
}

// Head masks the start of a longer text, and drops an end that may begin a secret.
func (m Masker) Head(text []byte) []byte {
	var out bytes.Buffer
	_, _ = m.Stream(&out).Write(text) // A buffer never fails.
	return out.Bytes()
}

// Error masks err's message and keeps its verdict.
func (m Masker) Error(err error) error {
	if err == nil {
		return nil
	}
	masked := m.Text(err.Error())
	if masked == err.Error() {
		return err
	}
	judged := retry.Judge(err)
	judged.Err = errors.New(masked)
	return judged
}

// JSON masks the strings, keys and numbers of a valid document, however they
// are escaped, and leaves it valid. A masked number becomes a string.
func (m Masker) JSON(document json.RawMessage) json.RawMessage {
	if len(m.forms) == 0 || len(document) == 0 {
		return document
	}
	out := make(json.RawMessage, 0, len(document))
	for rest := document; len(rest) > 0; {
		token := rest[:tokenLength(rest)]
		rest = rest[len(token):]
		if len(token) >= minLength {
			token = m.token(token)
		}
		out = append(out, token...)
	}
	return out
}

func (m Masker) token(token []byte) []byte {
	if bytes.IndexByte(token, '\\') < 0 && len(m.spans(token)) == 0 {
		return token
	}
	text := string(token)
	if token[0] == '"' {
		_ = json.Unmarshal(token, &text) // The document is valid.
	}
	masked := m.Text(text)
	if masked == text {
		return token
	}
	quoted, _ := json.Marshal(masked)
	return quoted
}

// tokenLength measures the string or number that starts text. All else counts as 1.
func tokenLength(text []byte) int {
	if text[0] != '"' {
		return max(len(text)-len(bytes.TrimLeft(text, "+-.0123456789eE")), 1)
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}
