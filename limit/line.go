package limit

import "container/heap"

// place is a member's position in a line, from 1. Zero is out of line.
type place struct{ position int }

func (p *place) spot() *int { return &p.position }

type member[T any] interface {
	before(T) bool
	spot() *int
}

// line is a heap from which any member can be removed. Its first is at index 0.
type line[T member[T]] []T

func (l *line[T]) remove(m T) {
	if position := *m.spot(); position > 0 {
		heap.Remove(l, position-1)
	}
}

func (l line[T]) Len() int           { return len(l) }
func (l line[T]) Less(i, j int) bool { return l[i].before(l[j]) }

func (l line[T]) Swap(i, j int) {
	l[i], l[j] = l[j], l[i]
	*l[i].spot(), *l[j].spot() = i+1, j+1
}

func (l *line[T]) Push(m any) {
	*l = append(*l, m.(T))
	*m.(T).spot() = len(*l)
}

func (l *line[T]) Pop() any {
	last := len(*l) - 1
	m := (*l)[last]
	*m.spot() = 0
	clear((*l)[last:])
	*l = (*l)[:last]
	return m
}
