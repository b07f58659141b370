package engine

import (
	"runtime"
	"sync"
)

// crew runs each task on a goroutine that has nothing else to do, yet makes no
// more goroutines than there are tasks blocked. Whoever takes a task first
// summons another for the rest, so a thousand short jobs share a few warm stacks.
type crew struct {
	mu    sync.Mutex
	tasks []func()
	// summoned is set while a goroutine is on its way to the tasks.
	summoned bool
}

func (c *crew) assign(task func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = append(c.tasks, task)
	c.summon()
}

func (c *crew) summon() {
	if len(c.tasks) > 0 && !c.summoned {
		c.summoned = true
		go c.work()
	}
}

func (c *crew) work() {
	c.mu.Lock()
	for c.summoned = false; len(c.tasks) > 0; c.mu.Lock() {
		task := c.tasks[0]
		c.tasks[0], c.tasks = nil, c.tasks[1:]
		c.summon()
		c.mu.Unlock()
		task()
	}
	c.mu.Unlock()
}

// giveWay lets a few tasks that are waiting for a processor go first, so that
// short jobs end in time to share the caller's next commit. Behind many, a
// commit is full enough, and is better made while they run.
func (c *crew) giveWay() {
	const turns, few = 4, 64
	for range turns {
		runtime.Gosched()
		c.mu.Lock()
		waiting := len(c.tasks)
		c.mu.Unlock()
		if waiting == 0 || waiting > few {
			return
		}
	}
}
