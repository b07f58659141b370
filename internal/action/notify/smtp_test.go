package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"mime"
	"net"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/retry"
)

const hangUp = "hang up"

// mailServer speaks SMTP to one client on loopback.
type mailServer struct {
	// replies replace the usual ones, by verb. "hello" is the greeting, "." the end of data.
	replies  map[string]string
	tls      *tls.Config
	implicit bool
	onData   func()
	logins   chan string
	mails    chan []byte
}

func (s *mailServer) start(t *testing.T, mode string) config.Notify {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s.implicit, s.logins, s.mails = mode == config.TLSImplicit, make(chan string, 1), make(chan []byte, 1)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			s.serve(conn)
		}
	}()
	return config.Notify{Email: &config.Email{
		From: "Écluse <ecluse@example.com>", To: []string{"team@example.com"},
		SMTP: config.SMTP{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: mode, Username: "u", Password: "p"},
	}}
}

func (s *mailServer) serve(conn net.Conn) {
	if s.implicit {
		conn = tls.Server(conn, s.tls)
	}
	text := textproto.NewConn(conn)
	say := func(verb, usual string) bool {
		reply := cmp.Or(s.replies[verb], usual)
		return reply != hangUp && text.PrintfLine("%s", reply) == nil
	}
	for open := say("hello", "220 ready"); open; {
		line, err := text.ReadLine()
		if err != nil {
			return
		}
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "EHLO":
			if s.tls != nil {
				open = say(verb, "250-hello\r\n250-STARTTLS\r\n250 AUTH LOGIN PLAIN")
			} else {
				open = say(verb, "250-hello\r\n250 AUTH LOGIN PLAIN")
			}
		case "STARTTLS":
			open = say(verb, "220 go on")
			text = textproto.NewConn(tls.Server(conn, s.tls))
		case "AUTH":
			s.logins <- rest
			open = say(verb, "235 welcome")
		case "DATA":
			say(verb, "354 go on")
			data, _ := text.ReadDotBytes()
			s.mails <- data
			if s.onData != nil {
				s.onData()
				continue
			}
			open = say(".", "250 queued")
		case "QUIT":
			open = say(verb, "221 bye")
		default:
			open = say(verb, "250 ok")
		}
	}
}

// trustedTLS returns a server's settings, with a certificate that this process trusts.
func trustedTLS(t *testing.T) *tls.Config {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is not read here")
	}
	server := httptest.NewTLSServer(nil)
	server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", file)
	return &tls.Config{Certificates: server.TLS.Certificates}
}

func TestMailArrivesWithNoHeaderInjected(t *testing.T) {
	for _, mode := range []string{config.TLSNone, config.TLSStart, config.TLSImplicit} {
		t.Run(mode, func(t *testing.T) {
			server := &mailServer{}
			if mode != config.TLSNone {
				server.tls = trustedTLS(t)
			}
			spec := server.start(t, mode)
			spec.Email.Subject = "Re: {{.input}}"
			if record, err := notify(t, spec, "é\r\nBcc: other@example.com\r\n.\r\nend"); err != nil || !record.Started {
				t.Fatalf("got %v, %+v", err, record)
			}
			message, err := mail.ReadMessage(bytes.NewReader(<-server.mails))
			if err != nil {
				t.Fatal(err)
			}
			subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
			body, _ := io.ReadAll(message.Body)
			if subject != "Re: é  Bcc: other@example.com  .  end" || message.Header.Get("Bcc") != "" ||
				message.Header.Get("Message-Id") != "<ecluse.j10@example.com>" || !strings.HasSuffix(string(body), "\n.\nend\n") {
				t.Errorf("got %q, %v, %q", subject, message.Header, body)
			}
			if login := <-server.logins; login != "PLAIN AHUAcA==" {
				t.Errorf("logged in with %q", login)
			}
		})
	}
}

func TestSMTPVerdicts(t *testing.T) {
	for _, c := range []struct{ verb, reply, want string }{
		{"hello", "421 busy", "transient smtp 421"},
		{"hello", hangUp, "transient connection"},
		{"AUTH", "535 wrong password", "permanent smtp 535"},
		{"MAIL", hangUp, "transient connection"},
		{"RCPT", "450 greylisted", "transient smtp 450"},
		{"RCPT", "550 no such user", "permanent smtp 550"},
		{".", "554 spam", "permanent smtp 554"},
		{"RSET", hangUp, ""},
		{"QUIT", hangUp, ""},
	} {
		server := &mailServer{replies: map[string]string{c.verb: c.reply}}
		_, err := notify(t, server.start(t, config.TLSNone), "hello")
		got := ""
		if e := retry.Judge(err); e != nil {
			got = string(e.Verdict) + " " + e.Kind
		}
		if got != c.want {
			t.Errorf("%s at %s: got %q (%v), want %q", c.reply, c.verb, got, err, c.want)
		}
	}
}

func TestNothingIsSentWithoutTheSTARTTLSThatWasAskedFor(t *testing.T) {
	server := &mailServer{}
	if _, err := notify(t, server.start(t, config.TLSStart), "hello"); err == nil || len(server.logins)+len(server.mails) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestCancelHangsUpOnASilentServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	spec := (&mailServer{onData: cancel}).start(t, config.TLSNone)
	action, err := New(&config.Project{}, &config.Hook{Notify: &spec}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := action.Run(ctx, jobtest.New(job.Event{})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
