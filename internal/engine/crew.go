package engine

// The goroutines that make starts are kept while the engine is busy. A new one
// must grow its stack, which costs a short job as much as storing its ending.

// unlockAndLaunch releases e.mu, and only then makes the starts that the locks
// have admitted, since each begins by taking it.
func (e *Engine) unlockAndLaunch() {
	admitted := e.admitted
	e.admitted = nil
	e.mu.Unlock()
	for _, p := range admitted {
		e.assign(p.launch)
	}
}

// assign gives a task to an idle goroutine, or to a new one.
func (e *Engine) assign(task func()) {
	select {
	case e.crew <- task:
	default:
		go e.work(task)
	}
}

func (e *Engine) work(task func()) {
	for task != nil {
		task()
		select {
		case task = <-e.crew:
		case <-e.stopped:
			return
		}
	}
}

// dismissCrew ends the goroutines that are idle.
func (e *Engine) dismissCrew() {
	for {
		select {
		case e.crew <- nil:
		default:
			return
		}
	}
}
