package fuzz_test

// Package sse keeps a cache of repeated events. These tests read each body with the cache and
// without it, and allow no difference.

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
)

// FuzzRepeats changes one key or value in one event of a body, and the fuzzer changes the body's
// bytes as well. The deltas, usage, verdict and messages must be the same with the cache as
// without it, in any reads.
func FuzzRepeats(f *testing.F) {
	const late = 7 // By this event, every run's pattern is in use.
	for _, r := range runs {
		body := r.body(seedPieces...)
		for i, word := range jsonWord.FindAllString(eventsOf(body)[late], -1) {
			for _, other := range []string{`"length"`, `"msg_2"`, "1", word + `,"error":"no"`} {
				f.Add(body, uint8(late), uint8(i), other, seedSizes)
			}
		}
		for _, text := range oddTexts {
			f.Add(r.body(slices.Insert(slices.Clone(seedPieces), late, text...)...), uint8(255), uint8(0), "", "\xff\x40")
		}
	}
	for _, body := range turncoats {
		f.Add(body, uint8(255), uint8(0), "", seedSizes)
	}
	f.Fuzz(func(t *testing.T, body string, event, word uint8, other, sizes string) {
		events := eventsOf(body[:min(len(body), 8*longestText)])
		if at := int(event); at < len(events) {
			events[at] = replaceWord(events[at], word, func(string) string { return other })
			// The cache compares a value's bytes until it has seen them vary.
			events[at/2] = replaceWord(events[at/2], word, respell)
		}
		checkCache(t, strings.Join(events, ""), sizes)
	})
}

// jsonWord matches a key, or a value that is no container.
var jsonWord = regexp.MustCompile(`"(\\.|[^"\\])*"|-?\d[\d.]*|true|false|null`)

// replaceWord changes one of an event's keys and values.
func replaceWord(event string, index uint8, change func(string) string) string {
	words := jsonWord.FindAllStringIndex(event, -1)
	if len(words) == 0 {
		return event
	}
	at := words[int(index)%len(words)]
	return event[:at[0]] + change(event[at[0]:at[1]]) + event[at[1]:]
}

// respell writes a word in other bytes that mean the same, where it can.
func respell(word string) string {
	switch {
	case word == "0":
		return "-0"
	case len(word) > 2 && word[0] == '"' && 'a' <= word[1] && word[1] <= 'z':
		return `"` + escaped(word[1:2]) + word[2:]
	}
	return word
}

var eventEnd = regexp.MustCompile(`(?m)\r?\n\r?\n|^\{.*\}\n`)

// eventsOf cuts a body after each blank line, and after each line that is an object.
func eventsOf(body string) (events []string) {
	from := 0
	for _, end := range eventEnd.FindAllStringIndex(body, -1) {
		events, from = append(events, body[from:end[1]]), end[1]
	}
	return append(events, body[from:])
}

// checkCache compares all that a body gives without the cache, and with it.
func checkCache(t *testing.T, body, sizes string) {
	t.Helper()
	reads := func(pieces ...string) sourceMaker {
		return func() *sse.Source { return sse.FromReader(readerOf(pieces), bedrock.Frames()) }
	}
	want := observe(uncached(reads(body)))
	mustMatch(t, "in one read", body, want, observe(reads(body)))
	mustMatch(t, "an event a read", body, want, observe(reads(eventsOf(body)...)))
	mustMatch(t, "in pieces", body, want, observe(reads(split(body, sizes)...)))
	mustMatch(t, "as chunks", body, observe(uncached(chunksOf(body))), observe(chunksOf(body)))
}

// A sourceMaker returns a new source of the same response.
type sourceMaker func() *sse.Source

func uncached(open sourceMaker) sourceMaker {
	return func() *sse.Source {
		source := open()
		cache, _ := sources.Find[interface{ DisableCache() }](source)
		cache.DisableCache()
		return source
	}
}

var payloadLine = regexp.MustCompile(`\{.*\}`)

// chunksOf gives a body's payloads as another client would.
func chunksOf(body string) sourceMaker {
	payloads := payloadLine.FindAll([]byte(body), -1)
	return func() *sse.Source {
		return sse.FromChunks(context.Background(), func(context.Context) iter.Seq2[[]byte, error] {
			return func(yield func([]byte, error) bool) {
				for _, payload := range payloads {
					if !yield(payload, nil) {
						return
					}
				}
			}
		})
	}
}

// observe returns a source's deltas, and then what a stream makes of them with the turn kept.
func observe(open sourceMaker) (lines []string) {
	source := open()
	defer source.Close()
	var deltas []stream.Delta // They are printed last, in case a later one changes their memory.
	d, err := source.Next()
	for ; err == nil; d, err = source.Next() {
		deltas = append(deltas, d)
	}
	for _, d := range deltas {
		lines = append(lines, fmt.Sprint(d.Kind, d.Prose, d.Choice, d.Call, strconv.Quote(d.Text), d.Finish, d.Usage, d.End))
	}

	s := stream.New(open(), stream.Keep(), stream.KeepMessages())
	messages, _ := s.Messages() // A built-in format always has them.
	result := s.Wait()
	return slices.Concat(lines, []string{details(err), result.Model, result.ID}, reading{result, source.Format(), messages}.lines())
}

// The folder that RECORDINGS names may have more recordings, laid out as the project's are.
func TestCacheChangesNoRecording(t *testing.T) {
	for _, folder := range []string{"../sse/testdata", os.Getenv("RECORDINGS")} {
		if folder == "" {
			continue
		}
		names, _ := filepath.Glob(filepath.Join(folder, "*", "*")) // Only a bad pattern fails.
		if len(names) == 0 {
			t.Fatalf("%s has no recordings", folder)
		}
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".want.json") }) {
			t.Run(filepath.Base(name), func(t *testing.T) {
				body, err := os.ReadFile(name)
				if err != nil {
					t.Fatal(err)
				}
				checkCache(t, string(body), "\xff\x10\x90")
			})
		}
	}
}

// A limit must end a response at the same delta with the cache as without it.
func TestCacheKeepsLimits(t *testing.T) {
	pieces := slices.Concat(seedPieces, []string{strings.Repeat("x", 300)}, slices.Repeat([]string{strings.Repeat("y", 100)}, 40))
	for _, r := range runs {
		body := r.body(pieces...)
		for size := 380; size < 620; size++ {
			open := func() *sse.Source { return sse.FromReader(strings.NewReader(body), sse.MaxEventSize(size)) }
			mustMatch(t, fmt.Sprint("events of ", size), r.name, deltasUntilError(uncached(open)()), deltasUntilError(open()))
		}
		for _, limit := range []func(*sse.Source){
			func(s *sse.Source) { mustFind[sources.MemoryLimiter](s).LimitMemory(&sources.Memory{Limit: 3000}) },
			func(s *sse.Source) { mustFind[sources.Messenger](s).KeepMessages(3000) },
		} {
			open := func() *sse.Source {
				source := sse.FromReader(strings.NewReader(body))
				limit(source)
				return source
			}
			mustMatch(t, "memory", r.name, deltasUntilError(uncached(open)()), deltasUntilError(open()))
		}
	}
}

func mustFind[Ability any](source *sse.Source) Ability {
	ability, found := sources.Find[Ability](source)
	if !found {
		panic("the source lacks an ability")
	}
	return ability
}

// deltasUntilError reads a source, and returns how many deltas it gave and how it ended.
func deltasUntilError(source *sse.Source) []string {
	defer source.Close()
	for n := 0; ; n++ {
		if _, err := source.Next(); err != nil {
			return []string{strconv.Itoa(n), err.Error()}
		}
	}
}

// The other tests prove nothing unless the cache takes the events of each run. Every event
// that takes the whole way allocates, and those that the cache takes share their memory.
func TestCacheTakesRuns(t *testing.T) {
	pieces := slices.Concat(seedPieces[:2], slices.Repeat(seedPieces[2:], 100))
	for _, r := range runs {
		events := eventsOf(r.body(pieces...))
		for _, keep := range []bool{false, true} {
			allocations := testing.AllocsPerRun(1, func() {
				source := sse.FromReader(&eventReader{events})
				if keep {
					mustFind[sources.Messenger](source).KeepMessages(1 << 20)
				}
				deltasUntilError(source)
			})
			if isTaken := int(allocations) < len(pieces)/2; isTaken == (r.slow || keep && r.slowIfKept) {
				t.Errorf("%s, with the turn kept %v: %v allocations for %d events", r.name, keep, allocations, len(pieces))
			}
		}
	}
}

// An eventReader gives one event in each read. They must fit.
type eventReader struct{ events []string }

func (r *eventReader) Read(buf []byte) (int, error) {
	if len(r.events) == 0 {
		return 0, io.EOF
	}
	n := copy(buf, r.events[0])
	r.events = r.events[1:]
	return n, nil
}
