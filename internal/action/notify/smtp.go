package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"slices"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/retry"
)

// smtpTimeout bounds each stage of the dialogue.
const smtpTimeout = 2 * time.Minute

func deliver(ctx context.Context, server config.SMTP, message *mail.Msg, attempt job.Attempt) error {
	// go-mail heeds a context only while it dials, so its end closes the connection.
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	options := []mail.Option{
		mail.WithPort(server.Port), mail.WithTimeout(smtpTimeout), mail.WithTLSPolicy(mail.TLSMandatory),
		mail.WithDialContextFunc(func(ctx context.Context, network, address string) (net.Conn, error) {
			started, end := httpcall.StartSignal(attempt)
			defer end()
			conn, err := dialer(server)(ctx, network, address)
			if err == nil {
				started()
				context.AfterFunc(open, func() { _ = conn.Close() })
			}
			return conn, err
		}),
	}
	if server.TLS == config.TLSImplicit || server.TLS == config.TLSNone {
		options = append(options, mail.WithTLSPolicy(mail.NoTLS)) // That is, no STARTTLS.
	}
	if server.Username != "" {
		options = append(options, mail.WithSMTPAuthCustom(&passwordAuth{server: server}))
	}
	client, err := mail.NewClient(server.Host, options...)
	if err != nil {
		return err
	}
	switch err := client.DialAndSendWithContext(ctx, message); {
	case err == nil, message.IsDelivered(): // A bad goodbye is no reason to send it again.
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return judgeSMTP(fmt.Errorf("mail server %s: %w", server.Host, err))
	}
}

func dialer(server config.SMTP) mail.DialContextFunc {
	if server.TLS == config.TLSImplicit {
		return new(tls.Dialer).DialContext
	}
	return new(net.Dialer).DialContext
}

// passwordAuth is PLAIN, or LOGIN where only that is offered. Both refuse to
// send a password in the clear to another machine.
type passwordAuth struct {
	smtp.Auth
	server config.SMTP
}

func (a *passwordAuth) Start(info *smtp.ServerInfo) (string, []byte, error) {
	a.Auth = smtp.PlainAuth("", a.server.Username, a.server.Password, a.server.Host, false)
	if !slices.Contains(info.Auth, "PLAIN") {
		a.Auth = smtp.LoginAuth(a.server.Username, a.server.Password, a.server.Host, false)
	}
	return a.Auth.Start(info)
}

func judgeSMTP(err error) error {
	code := 0
	sending, wasSending := errors.AsType[*mail.SendError](err)
	if wasSending {
		code = sending.ErrorCode()
	} else if reply, ok := errors.AsType[*textproto.Error](err); ok {
		code = reply.Code
	}
	switch kind := fmt.Sprintf("smtp %d", code); {
	case code >= 500:
		return &retry.Error{Verdict: retry.VerdictPermanent, Kind: kind, Err: err}
	case code >= 400:
		return &retry.Error{Verdict: retry.VerdictTransient, Kind: kind, Err: err}
	case wasSending, errors.Is(err, io.EOF): // The dialogue broke off.
		return &retry.Error{Verdict: retry.VerdictTransient, Kind: "connection", Err: err}
	default:
		return retry.Judge(err)
	}
}
