package sources

import (
	"errors"
	"strings"
)

// The values of stream.FinishClass, from best to worst. Zero means that no finish came.
const (
	Complete = iota + 1
	Invalid
	Paused
	Length
	Filtered
	Refused
	Failed
)

// Finish is the struct that stream.Finish names, so each can be assigned to the other.
type Finish[Class ~uint8] = struct {
	Class   Class  `json:"class"`
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
}

// An Ending works out how one choice of a response ended. Give it the call, the text and
// the finish of each of the choice's deltas, in that order. Its zero value is ready to use.
//
// Of several finishes, the worst counts. But some servers send one too early, so a finish
// that content has outlived gives way to the next, and is void if it was a normal one. More
// content never undoes a filter, a refusal or a failure.
type Ending[Class ~uint8] struct {
	finish   Finish[Class]
	outlived bool // content has come since the finish

	hasCall      bool
	lastCall     int          // the index of the last call to get a delta
	earlierCalls map[int]bool // the indexes of the other calls
}

// AddCall takes the index of the call that a delta is for. A new call is content. A delta
// that only says more about a known call is not.
func (e *Ending[Class]) AddCall(index int) {
	if !e.IsLastCall(index) {
		e.changeCall(index)
	}
}

// IsLastCall reports whether the last call to get a delta has this index.
func (e *Ending[Class]) IsLastCall(index int) bool { return e.hasCall && index == e.lastCall }

func (e *Ending[Class]) changeCall(index int) {
	if e.hasCall {
		if e.earlierCalls == nil {
			e.earlierCalls = map[int]bool{}
		}
		e.earlierCalls[e.lastCall] = true
	}
	e.hasCall, e.lastCall = true, index
	e.outlived = e.outlived || e.Finished() && !e.earlierCalls[index]
}

// AddText takes the text of a delta of any kind. White space is not content.
func (e *Ending[Class]) AddText(text string) {
	if e.Finished() && strings.TrimSpace(text) != "" {
		e.outlived = true
	}
}

// AddFinish takes the finish of a delta.
func (e *Ending[Class]) AddFinish(finish Finish[Class]) {
	givesWay := e.outlived && e.finish.Class <= Length
	if givesWay || finish.Class >= e.finish.Class {
		e.finish, e.outlived = finish, false
		e.finish.Class = min(finish.Class, Failed)
	}
}

// Finished reports whether a finish has come, even one that is now void.
func (e *Ending[Class]) Finished() bool { return e.finish.Class != 0 }

// Outlived reports whether content has come since the finish that is kept.
func (e *Ending[Class]) Outlived() bool { return e.outlived }

// Reason returns the provider's finish reason that stands, or the zero Finish.
func (e *Ending[Class]) Reason() Finish[Class] {
	if e.outlived && e.finish.Class == Complete {
		return Finish[Class]{}
	}
	return e.finish
}

// Final returns how the choice ended, given whether the format's end marker came. The
// marker stands in for a normal finish where no reason stands.
func (e *Ending[Class]) Final(marked bool) Finish[Class] {
	finish := e.Reason()
	if finish.Class == 0 && marked {
		finish.Class = Complete
	}
	return finish
}

// ChoseToStop reports whether a finish of this class means that the model had finished.
func ChoseToStop[Class ~uint8](class Class) bool { return class == Complete || class == Invalid }

// CutBy names what cut a choice that ended with a finish of this class, in the words of a
// partial.TruncatedError's Reason. It returns "" if the model chose to stop. The error is the
// one that ended the response, and may be nil.
func CutBy[Class ~uint8](class Class, err error) string {
	if class == 0 && errors.Is(err, ErrIdle) {
		return "the idle timeout"
	}
	return cutBy[min(class, Failed)]
}

var cutBy = [...]string{
	0:        "a dropped connection",
	Paused:   "a pause",
	Length:   "the token limit",
	Filtered: "a content filter",
	Refused:  "a refusal",
	Failed:   "a failure",
}
