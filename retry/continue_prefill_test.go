package retry_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

func TestAPrefillHasTheFlagsOfItsAPI(t *testing.T) {
	const message = `[[{"role":"assistant","content":"[[1],"`
	tests := []struct {
		option retry.Option
		reply  string
		want   string // the messages and the fields
	}{
		{retry.Prefill(), `[2]]`, message + `}],null]`},
		{retry.PrefillFor(retry.DeepSeek), `[2]]`, message + `,"prefix":true}],null]`},
		{retry.PrefillFor(retry.Mistral), `[[1],[2]]`, message + `,"prefix":true}],null]`},
		{retry.PrefillFor(retry.Kimi), `[2]]`, message + `,"partial":true}],null]`},
		{retry.PrefillFor(retry.Qwen), `[2]]`, message + `,"partial":true}],null]`},
		{retry.PrefillFor(retry.VLLM), `[2]]`, message + `}],{"add_generation_prompt":false,"continue_final_message":true}]`},
	}
	for _, test := range tests {
		m := script(cut(`[[1],`), whole(test.reply))
		got, err := watch(retry.New(t.Context(), m.ask, test.option))
		if diff := cmp.Diff(seen{Docs: []string{`[[1],[2]]`}}, got); err != nil || diff != "" {
			t.Fatal(test.want, err, diff)
		}
		sent, err := json.Marshal([]any{m.requests[1].Messages, m.requests[1].Fields})
		if err != nil || string(sent) != test.want || m.requests[0].Fields != nil {
			t.Errorf("sent %s, %v; want %s", sent, err, test.want)
		}
	}
}

func TestAnUnknownAPIIsNeverAsked(t *testing.T) {
	m := script()
	result := retry.New(t.Context(), m.ask, retry.PrefillFor("acme")).Wait()
	if !errors.Is(result.Err, retry.ErrNoPrefill) || !strings.Contains(result.Err.Error(), `"acme" is not known`) || len(m.requests) != 0 {
		t.Errorf("got %v after %d requests", result.Err, len(m.requests))
	}
}

func TestARejectedPrefillSaysWhatItNeeds(t *testing.T) {
	m := script(cut(`{"n":`), fails("", busyError{}))
	err := retry.New(t.Context(), m.ask, retry.PrefillFor(retry.DeepSeek)).Wait().Err
	if !errors.Is(err, busyError{}) || !strings.Contains(err.Error(), "/beta") {
		t.Errorf("got %v", err)
	}
}

func TestThePrefixBeginsEveryAnswerOnce(t *testing.T) {
	const prefix = `{"n":`
	tests := []struct {
		name     string
		option   retry.Option
		replies  []*reply
		prefills []string
	}{
		{"whole", retry.Attempts(1), []*reply{whole(`12}`)}, []string{prefix}},
		{"asked again", retry.Attempts(2), []*reply{whole(`"x"}`), whole(`12}`)}, []string{prefix, prefix}},
		{"a follow-up", retry.Attempts(2), []*reply{cut(`1`), whole(`{"n":12}`)}, []string{prefix, ""}},
		{"a prefill", retry.Prefill(), []*reply{cut(`1`), whole(`2}`)}, []string{prefix, prefix + "1"}},
		{"cut before any text", retry.Prefill(), []*reply{cut(``), whole(`12}`)}, []string{prefix, prefix}},
		{"echoed", retry.PrefillFor(retry.Mistral), []*reply{cut(`{"n":1`), whole(`{"n":12}`)}, []string{prefix, prefix + "1"}},
		{
			"two choices", retry.Attempts(1),
			[]*reply{of(stream.Delta{Text: `12}`}, stream.Delta{Choice: 1, Text: `3}`, End: true})}, []string{prefix},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			m := script(test.replies...)
			got, err := stream.Decode[count](retry.New(t.Context(), m.ask, partial.Prefix(prefix), test.option))
			var prefills []string
			for _, req := range m.requests {
				prefills = append(prefills, req.Prefill)
			}
			if diff := cmp.Diff(test.prefills, prefills); err != nil || got.N != 12 || diff != "" {
				t.Error(got, err, diff)
			}
		})
	}
}
