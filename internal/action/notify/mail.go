package notify

import (
	"context"
	"fmt"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/render"
)

// The limits keep a mail far below what servers refuse.
const subjectLimit, mailLimit = 200, 500_000

// mailer sends plain-text e-mail.
type mailer struct {
	spec    *config.Email
	subject *render.Template // nil for the default subject
}

func newMailer(spec *config.Email) (*mailer, error) {
	m := &mailer{spec: spec}
	_, err := m.addressed()
	if err == nil && spec.Subject != "" {
		m.subject, err = render.Parse("subject", spec.Subject, render.Header())
	}
	return m, err
}

func (*mailer) escape(text string) string { return text }

func (m *mailer) addressed() (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := message.From(m.spec.From); err != nil {
		return nil, fmt.Errorf("from: %w", err)
	}
	if err := message.To(m.spec.To...); err != nil {
		return nil, fmt.Errorf("to: %w", err)
	}
	return message, nil
}

func (m *mailer) send(ctx context.Context, attempt job.Attempt, data *render.Data, text string) error {
	message, err := m.addressed()
	if err != nil {
		return err
	}
	event := attempt.Event()
	subject := describe(event).headline
	if m.subject != nil {
		if subject, err = m.subject.Render(data); err != nil {
			return err
		}
	}
	message.Subject(cut(strings.TrimSpace(render.OneLine(subject)), subjectLimit))
	// Every attempt has the same id, so that a mailbox can drop a repeat.
	_, domain, _ := strings.CutLast(message.GetFrom()[0].Address, "@")
	message.SetMessageIDWithValue("ecluse." + event.Job.String() + "@" + domain)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, cut(text, mailLimit)+"\n")
	return deliver(ctx, m.spec.SMTP, message, attempt)
}
