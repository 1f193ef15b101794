package stream_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/stream"
)

func sentences(s *stream.Stream) string {
	var got []string
	for sentence, err := range stream.Sentences(s, "/say") {
		got = append(got, show(sentence, err))
	}
	return strings.Join(got, "|")
}

func TestSentences(t *testing.T) {
	for _, want := range []string{
		"Hello there.| How are you?| Fine!",
		"It costs 3.50 at example.com today.| So do I.| Yes",
		"Dr. Lin met J. K. Lee, e.g. on Monday.| Then they left.",
		`She said "Stop."| He asked "Why?" and left.| (Really!)| Yes...| No.`,
		"Steps:|\n1. Wash.|\n2. Cut it in 4.| Done.",
		"你好。|今天天气很好！|要出门吗？|好",
		"他说：“走吧。”|我们就走了……然后呢？！|完了",
		"圆周率是3.14。|It is round.| 对吗?|对",
	} {
		say, _ := json.Marshal(strings.ReplaceAll(want, "|", ""))
		answer := `{"say":` + string(say) + `}`
		want = strings.NewReplacer("| ", "|", "|\n", "|").Replace(want)
		expect(t, sentences(open(byteByByte(answer))), want)
		expect(t, sentences(open(deltas{text(answer), stop})), want)
	}
}

func TestACutSentenceIsNotSpoken(t *testing.T) {
	expect(t, sentences(open(deltas{text(`{"say":"Take one. Do not take 2`), length})), "Take one.|truncated")
}

func TestSentencesComeEarlyAndSurviveABreak(t *testing.T) {
	source := &script{deltas: deltas{text(`{"say":"一。二。三`), text(`。"`), text(`,"n":1}`), stop}}
	s := stream.New(source)
	defer s.Close()
	for _, want := range []struct {
		sentence string
		reads    int
	}{{"一。", 1}, {"二。", 1}, {"三。", 3}} {
		for sentence, err := range stream.Sentences(s, "/say") {
			if sentence != want.sentence || err != nil || source.reads != want.reads {
				t.Errorf("got %q, %v after %d reads, want %v", sentence, err, source.reads, want)
			}
			break
		}
	}
	expect(t, sentences(s), "")
}
