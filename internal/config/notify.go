package config

import (
	"cmp"
	"net"
	"net/mail"
	"strings"

	"github.com/ecluse/ecluse/internal/render"
)

// Notify is a message. Exactly one of Slack, Discord, Mattermost (each a
// webhook's URL) and Email is set.
type Notify struct {
	Slack, Discord, Mattermost string
	Email                      *Email
	// Text is a template, or empty for the default text.
	Text string
}

// Email says to whom a message goes, and through which server.
type Email struct {
	From string
	To   []string
	// Subject is a template, or empty for the default subject.
	Subject string
	SMTP    SMTP
}

// SMTP is a mail server.
type SMTP struct {
	Host               string
	Port               int
	Username, Password string
	// TLS is TLSStart, TLSImplicit or TLSNone.
	TLS string
}

// The ways to protect a connection to a mail server. TLSStart insists on STARTTLS.
const (
	TLSStart    = "starttls"
	TLSImplicit = "implicit"
	TLSNone     = "none"
)

const submissionPort, implicitTLSPort, maxPort = 587, 465, 65535

func readNotify(hook *Hook, hookKeys *fields) {
	f := hookKeys.get("notify").fields()
	defer f.done()
	f.oneOf("slack", "discord", "mattermost", "email")
	hook.Notify = &Notify{
		Slack:      f.get("slack").webAddress(),
		Discord:    f.get("discord").webAddress(),
		Mattermost: f.get("mattermost").webAddress(),
	}
	hook.Notify.Text, _ = f.get("text").template(render.Text())
	if email := f.get("email"); email.present() {
		hook.Notify.Email = readEmail(email)
	}
}

func readEmail(v value) *Email {
	f := v.fields()
	defer f.done()
	email := &Email{}
	from := f.need("from").addresses()
	if len(from) > 1 {
		f.get("from").fail("takes one address")
	} else if len(from) == 1 {
		email.From = from[0]
	}
	for _, to := range f.need("to").filledList() {
		email.To = append(email.To, to.addresses()...)
	}
	email.Subject, _ = f.get("subject").template(render.Header())
	if server := f.need("smtp"); server.present() {
		email.SMTP = readSMTP(server)
	}
	return email
}

// addresses reads one e-mail address, or several with commas between them.
func (v value) addresses() []string {
	text, ok := v.word()
	if !ok {
		return []string{text}
	}
	list, err := mail.ParseAddressList(text)
	if err != nil {
		v.fail("not an e-mail address: write one such as team@example.com")
	}
	addresses := make([]string, len(list))
	for i, address := range list {
		if addresses[i] = address.String(); address.Name == "" {
			addresses[i] = strings.Trim(addresses[i], "<>")
		}
	}
	return addresses
}

func readSMTP(v value) SMTP {
	f := v.fields()
	defer f.done()
	host, ok := f.need("host").word()
	if ok && (host == "" || strings.ContainsAny(host, ":/ ") && net.ParseIP(host) == nil) {
		f.get("host").fail("write only a name such as smtp.example.com: the port has its own key")
	}
	server := SMTP{Host: host, TLS: f.get("tls").choice(TLSStart, TLSImplicit, TLSNone)}
	usualPort := submissionPort
	if server.TLS == TLSImplicit {
		usualPort = implicitTLSPort
	}
	server.Port = or(f.get("port").count(maxPort), usualPort)
	if server.Port == implicitTLSPort {
		server.TLS = cmp.Or(server.TLS, TLSImplicit)
	}
	server.TLS = cmp.Or(server.TLS, TLSStart)
	server.Username, _ = f.get("username").word()
	server.Password, _ = f.get("password").word()
	if f.get("username").present() != f.get("password").present() {
		f.fail("username and password go together: give both or neither")
	}
	return server
}
