package stream

import "cmp"

// Close is the only method that another goroutine may call. While a call is reading, Close only
// sets a flag and wakes the source, and the reading call concludes the stream. So the stream's
// state has one user at a time, and the source is closed exactly once.

// Close releases the source. A stream that has no verdict yet gets one. That is the error at
// which the last call stopped early, or else a fault already found in a document. With
// neither, the outcome is stopped, and the cause is [ErrClosed]. Close
// returns only the source's error.
//
// Any goroutine may call it, any number of times. If a call is reading the stream,
// Close wakes the source and returns nil, and that call does the rest as it ends.
func (s *Stream) Close() error {
	s.closed.Store(true)
	s.mu.Lock()
	inUse := s.running > 0 && s.result == nil
	s.unlockAndFinishClosing()
	if inUse {
		s.interrupt()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeErr
}

// enter begins a call that reads. Until the matching leave, Close only sets a flag,
// so the call needs no lock for each delta.
func (s *Stream) enter() {
	s.mu.Lock()
	s.running++
	s.interruption = nil
	s.mu.Unlock()
}

// leave ends a call that reads. The last to leave concludes a stream that has been closed.
func (s *Stream) leave() {
	s.mu.Lock()
	s.running--
	s.unlockAndFinishClosing()
}

// unlockAndFinishClosing concludes a stream that has been closed and is not in use.
// The source and the observers run without the lock, since they may call back.
func (s *Stream) unlockAndFinishClosing() {
	due := s.running == 0 && s.result == nil && s.closed.Load()
	if due {
		s.result = s.abandon()
	}
	s.mu.Unlock()
	if due {
		s.release()
	}
}

// abandon returns the result of a stream that was closed before its verdict.
func (s *Stream) abandon() *Result {
	a := s.attempt
	a.halted = cmp.Or(s.interruption, a.halted)
	if !a.sealed {
		a.halted = cmp.Or(a.halted, a.gravestFault())
		if a.halted == nil {
			a.failure = failureOf(ErrClosed)
		}
		a.seal()
	}
	return s.judge()
}

// conclude gives the stream its verdict, from inside a call that reads.
func (s *Stream) conclude(r *Result) {
	s.mu.Lock()
	s.result = r
	s.mu.Unlock()
	s.release()
}

// release closes the source and reports the result. It runs once.
func (s *Stream) release() {
	for _, unwatch := range s.unwatch {
		unwatch()
	}
	if err := s.source.Close(); err != nil {
		s.mu.Lock()
		s.closeErr = err
		s.mu.Unlock()
	}
	for _, observe := range s.config.observe {
		observe(s.result)
	}
}
