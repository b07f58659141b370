package config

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
