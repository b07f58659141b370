package wire

import (
	"net/http"

	"github.com/ecluse/ecluse/internal/plainjson"
)

// Refuse answers with an RFC 9457 document.
func Refuse(w http.ResponseWriter, r *http.Request, document *Problem) {
	SetRefusalHeaders(w, r, document.Status)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(document.Status)
	_ = plainjson.WriteLine(w, document)
}

// SetRefusalHeaders adds the headers that go with a status.
func SetRefusalHeaders(w http.ResponseWriter, r *http.Request, status int) {
	if r.ContentLength != 0 {
		// Otherwise net/http would wait for the rest of the body before answering.
		w.Header().Set("Connection", "close")
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="ecluse"`)
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
}
