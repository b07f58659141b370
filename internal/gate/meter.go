package gate

import (
	"slices"
	"time"
)

// meter counts one thing, starts or cost, against any number of rates.
type meter struct {
	Windows []window `json:"windows,omitempty"`
	// History is a coarse record of everything, from which a new rate begins.
	History ledger `json:"history,omitzero"`
}

// window is the spending within the last Span.
type window struct {
	Span  time.Duration `json:"span"`
	Spent ledger        `json:"spent"`
}

func (m meter) clone() meter {
	m.History = m.History.clone()
	m.Windows = slices.Clone(m.Windows)
	for i := range m.Windows {
		m.Windows[i].Spent = m.Windows[i].Spent.clone()
	}
	return m
}

// ledger is the best record there is of the last span.
func (m *meter) ledger(span time.Duration) *ledger {
	for i := range m.Windows {
		if m.Windows[i].Span == span {
			return &m.Windows[i].Spent
		}
	}
	return &m.History
}

// opening is when amount fits every rate. One too large waits for an empty window.
func (m *meter) opening(rates []Rate, amount int64) instant {
	var at instant
	for _, rate := range rates {
		at = max(at, m.ledger(rate.Per).freeAt(max(rate.Count-amount, 0), rate.Per))
	}
	return at
}

// follow keeps one window for each rate.
func (m *meter) follow(rates []Rate) {
	if slices.EqualFunc(m.Windows, rates, func(w window, r Rate) bool { return w.Span == r.Per }) {
		return
	}
	var windows []window
	for _, rate := range rates {
		windows = append(windows, window{Span: rate.Per, Spent: m.ledger(rate.Per).clone()})
	}
	m.Windows = windows
}

func (m *meter) spend(rates []Rate, now instant, amount int64) {
	m.follow(rates)
	m.History.spendInHistory(now, amount)
	for i := range m.Windows {
		m.Windows[i].Spent.spendInWindow(now, amount, m.Windows[i].Span)
	}
}

func (m *meter) refund(spent, now instant, amount int64) {
	m.History.refund(spent, amount)
	for i := range m.Windows {
		if now.sub(spent) < m.Windows[i].Span {
			m.Windows[i].Spent.refund(spent, amount)
		}
	}
}
