package emit

// A provider refuses a turn in which a call has no result, or a result has no call. So the
// results are written for the calls that the message holds, and not for those that were streamed.

import (
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/stream"
)

// A Result is the answer to one call of the message.
type Result struct {
	Call stream.Call
	sources.CallResult
}

// resultsFor returns a result for each call in some drafts that the caller must answer. It returns
// none if the turn does not ask for results.
func (m *Message) resultsFor(drafts []*Draft) (results []Result) {
	for _, d := range drafts {
		switch call := d.Call; {
		case call == nil:
			results = append(results, m.resultsFor(d.Children)...)
		case m.turn.Result != nil && !call.Head.Server && !call.isRepeat():
			results = append(results, Result{*call.Head, m.turn.Result(call.Head.Index)})
		}
	}
	return results
}

// EachResult returns a new object for each result, which write has filled.
func (m *Message) EachResult(results []Result, write func(to *Draft, r Result)) []*Draft {
	drafts := make([]*Draft, len(results))
	for i, r := range results {
		drafts[i] = m.NewDraft("")
		write(drafts[i], r)
	}
	return drafts
}
