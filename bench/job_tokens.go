package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"testing"

	"github.com/go-faster/jx"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/lexer"
)

// tokenTrials is job 1: JSON tokens, from a text fed one model token at a time.
// Every side reuses its buffers, and unescapes keys and strings.
func (in inputs) tokenTrials() []trial {
	list := trials("1", in.valid(), func(w input) match {
		goal := target{faster: 2}
		if w.Name == in.source.Name {
			goal.faster = 1.5
		}
		return match{lexing(w), []peer{{byToken("jx", w, newJX().walk, checkTally), goal}}, perToken}
	})
	return append(list, growth("1", "growth", in.records10K, in.records1M, lexing), trial{job: "1", workload: "allocations", bound: in.lexerAllocations})
}

// A tally is the decoded size of a text's keys, strings and numbers. It is the least
// that shows a side to have read them.
type tally int

var tallied = [256]tally{lexer.Key: 1, lexer.StringPiece: 1, lexer.String: 1, lexer.Number: 1}

func checkTally(t *workload.Text, got tally) error {
	var want tally
	dec := json.NewDecoder(bytes.NewReader(t.JSON))
	dec.UseNumber()
	for {
		token, err := dec.Token()
		if err != nil {
			return errors.Join(unlessEOF(err), same(got, want))
		}
		switch token := token.(type) {
		case string:
			want += tally(len(token))
		case json.Number:
			want += tally(len(token))
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func lexing(w input) timing.Side { return byToken(us, w, newLexerWalk(), checkTally) }

func newLexerWalk() func(*workload.Text) (tally, error) {
	l := lexer.New(lexer.Options{})
	return func(t *workload.Text) (tally, error) {
		l.Reset()
		sum, start := tally(0), int32(0)
		for _, end := range t.Ends {
			tokens := l.ScanString(t.Raw[start:end])
			for i := range tokens {
				sum += tallied[tokens[i].Kind] * tally(len(tokens[i].Text))
			}
			start = end
		}
		l.Close()
		return sum, l.Err()
	}
}

// lexerAllocations counts what a lexer allocates over every text of every
// workload, once its buffers have grown.
func (in inputs) lexerAllocations() row {
	walk, all := newLexerWalk(), in.all()
	var failure error
	count := testing.AllocsPerRun(1, func() {
		for _, w := range all {
			for _, t := range w.Texts() {
				if _, err := walk(t); err != nil {
					failure = err
				}
			}
		}
	})
	if failure != nil {
		return row{status: broken, err: failure}
	}
	return row{ours: strconv.Itoa(int(count)), target: "0", status: statusOf(count == 0)}
}

// A pieceReader gives one piece a Read, such as a model token or an event.
type pieceReader struct {
	raw  string
	ends []int32
	at   int32
}

func (r *pieceReader) reset(t *workload.Text) *pieceReader {
	*r = pieceReader{raw: t.Raw, ends: t.Ends}
	return r
}

func (r *pieceReader) Read(p []byte) (int, error) {
	if len(r.ends) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.raw[r.at:r.ends[0]])
	r.at += int32(n)
	if r.at == r.ends[0] {
		r.ends = r.ends[1:]
	}
	return n, nil
}

type jxWalker struct {
	dec    *jx.Decoder
	reader pieceReader
	buf    []byte
	sum    tally
}

func newJX() *jxWalker { return &jxWalker{dec: jx.Decode(nil, 4096)} }

func (w *jxWalker) walk(t *workload.Text) (tally, error) {
	w.dec.Reset(w.reader.reset(t))
	w.sum = 0
	for w.dec.Next() != jx.Invalid {
		if err := w.value(w.dec); err != nil {
			return w.sum, err
		}
	}
	return w.sum, nil
}

func (w *jxWalker) member(d *jx.Decoder, key []byte) error {
	w.sum += tally(len(key))
	return w.value(d)
}

func (w *jxWalker) value(d *jx.Decoder) (err error) {
	switch d.Next() {
	case jx.Object:
		return d.ObjBytes(w.member)
	case jx.Array:
		return d.Arr(w.value)
	case jx.String:
		w.buf, err = d.StrAppend(w.buf[:0])
	case jx.Number:
		w.buf, err = d.NumAppend(w.buf[:0])
	default:
		return d.Skip()
	}
	w.sum += tally(len(w.buf))
	return err
}
