package relay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// These tests give the relay an invoice whose shape the model has changed. In it, each
// secret string has a § and each secret number has 777. A held string is heldURL, which the
// page may get only whole.
const (
	secretText   = `"§§§"`
	secretNumber = `777777`
	heldURL      = "«https://example.com/1»"
)

// The kinds of node in an invoice. A string stands for itself, as JSON.
type (
	object []member
	byName []member // an object whose keys a star matches
	list   []any
	member struct {
		key   string
		value any
	}
)

var (
	invoiceItem = object{
		{"name", `"tea"`}, {"cost", secretText}, {"link", `"` + heldURL + `"`}, {"codes", list{secretNumber, secretText}},
	}
	invoice = object{
		{"title", `"Invoice"`},
		{"items", list{invoiceItem, invoiceItem}},
		{"buyer", object{{"city", `"Oslo"`}, {"card", object{{"number", secretText}, {"pin", secretNumber}}}}},
		{"offers", byName{{"tea", object{{"cost", secretText}}}, {"rice", object{{"cost", secretNumber}}}}},
		{"url", `"` + heldURL + `"`},
		{"note", secretText},
	}
	secretPaths = []string{"/items/*/cost", "/items/*/codes/*", "/buyer/card", "/offers/*/cost", "/note"}
	heldPaths   = []string{"/items/*/link", "/url"}
)

// publicInvoice has no field for any secret.
type publicInvoice struct {
	Title, URL string
	Items      []struct{ Name, Link string }
	Buyer      struct{ City string }
}

// drawConcealment returns rules that keep every secret of the invoice from the page.
func drawConcealment(t *rapid.T) (opts []relay.Option) {
	opts = []relay.Option{relay.Hold(heldPaths...)}
	if rapid.IntRange(0, 2).Draw(t, "by type") == 0 {
		return append(opts, relay.Only[publicInvoice]())
	}
	for _, path := range secretPaths {
		opts = append(opts, rapid.SampledFrom([]relay.Rule{relay.Hide(path), relay.Replace(path, mask)}).Draw(t, path))
	}
	return opts
}

// reshape writes a node as JSON, with now and then a list added or left out, a container
// written as a string, or a key in another case.
func reshape(t *rapid.T, node any, indent string) string {
	sometimes := func(change string) bool { return rapid.IntRange(0, 7).Draw(t, change) == 3 }
	var children []string
	var text string
	switch node := node.(type) {
	case string:
		text = node
	case byName:
		for _, m := range node {
			children = append(children, `"`+m.key+`":`+reshape(t, m.value, indent))
		}
		text = "{" + strings.Join(children, ",") + "}"
	case list:
		if sometimes("leave the list out") {
			return reshape(t, node[rapid.IntRange(0, len(node)-1).Draw(t, "element")], indent)
		}
		for _, element := range node {
			children = append(children, reshape(t, element, indent))
		}
		text = "[" + indent + strings.Join(children, ","+indent) + indent + "]"
	case object:
		for _, m := range node {
			if sometimes("change the case") {
				m.key = strings.ToUpper(m.key)
			}
			children = append(children, `"`+m.key+`":`+reshape(t, m.value, indent))
		}
		text = "{" + indent + strings.Join(children, ","+indent) + indent + "}"
	}
	if len(children) > 0 && sometimes("write it as a string") {
		quoted, _ := json.Marshal(text)
		text = string(quoted)
	}
	if sometimes("add a list") {
		text = "[" + text + "]"
	}
	return text
}

// drawSlip drops or doubles one mark of the syntax, or puts something after it.
func drawSlip(t *rapid.T, text string) string {
	if strings.HasPrefix(text, "{") && rapid.IntRange(0, 3).Draw(t, "at the start") == 1 {
		return "{]" + text[1:] // The parser then sees no document, only words with pieces in them.
	}
	marks := regexp.MustCompile(`[][{}",]|":`).FindAllStringIndex(text, -1)
	end := rapid.SampledFrom(marks).Draw(t, "mark")[1]
	if rapid.Bool().Draw(t, "its colon") && strings.HasPrefix(text[end:], ":") {
		end++
	}
	mark := text[end-1 : end]
	slips := []string{mark + `"`, mark + "]", mark + "oops "}
	if mark == `"` {
		slips = slips[:1] // Anything else could rename a key.
	}
	slips = append(slips, "", mark+mark)
	return text[:end-1] + rapid.SampledFrom(slips).Draw(t, "slip") + text[end:]
}

// drawResponse returns the deltas of a response that has the text somewhere in it.
func drawResponse(t *rapid.T, answer string) (deltas []stream.Delta) {
	place := rapid.SampledFrom([]string{
		"%s", "%s", "Here:\n```json\n%s\n```\nBye.", "It is %s, I think.", "<think>Perhaps %s</think>{}", "reasoning", "f", "answer",
	}).Draw(t, "place")
	if strings.Contains(place, "%s") {
		answer = fmt.Sprintf(place, answer)
	}
	end := stop
	if rapid.IntRange(0, 3).Draw(t, "cut") == 2 {
		answer, end = answer[:rapid.IntRange(0, len(answer)).Draw(t, "at")], length
	}
	for piece := range slices.Chunk([]byte(answer), rapid.SampledFrom([]int{7, 16, 1000}).Draw(t, "size")) {
		switch place {
		case "reasoning":
			deltas = append(deltas, stream.Delta{Kind: stream.ReasoningPart, Text: string(piece)})
		case "f", "answer":
			deltas = append(deltas, call(0, place, string(piece)))
		default:
			deltas = append(deltas, text(string(piece)))
		}
	}
	return append(deltas, end)
}

// everyByteSent returns all that each protocol sends of a response, and that a hub logs.
func everyByteSent(t *rapid.T, model func() relay.Model, opts ...relay.Option) map[string]string {
	log := &tappedLog{}
	hub := relay.Hub{Log: log}
	check(t, http.StatusOK, subscribe(&hub, start(t, &hub, model(), opts...), "").finished().Code)
	hub.Close()
	sent := map[string]string{"the log": log.written.String()}
	for protocol := range protocols {
		rapid.SyncTest(t, func(*rapid.T) { sent[protocol] = through(protocol, model(), opts...).body() })
	}
	return sent
}

func TestAChangeOfShapeLeaksNothing(t *testing.T) {
	const invoicesInARun = 4 // A run of the default length then meets each kind of change in each place.
	leak := regexp.MustCompile(`.{0,80}([§«»]|777).{0,40}`)
	shown := 0
	rapid.Check(t, func(t *rapid.T) {
		for range invoicesInARun {
			opts := drawConcealment(t)
			answer := reshape(t, invoice, rapid.SampledFrom([]string{"", "\n"}).Draw(t, "indent"))
			if rapid.Bool().Draw(t, "slips") {
				answer = drawSlip(t, answer)
			}
			deltas := drawResponse(t, answer)
			opts = withTools(append(opts, relay.Prose(), relay.Reasoning(), relay.ErrorText(), relay.Interval(0))...)
			if rapid.Bool().Draw(t, "many") {
				opts = append(opts, relay.ManyDocuments())
			}
			for protocol, sent := range everyByteSent(t, func() relay.Model { return saying(deltas...) }, opts...) {
				rest := strings.ReplaceAll(idPrefix.ReplaceAllString(sent, ""), heldURL, "")
				if strings.ContainsAny(rest, "§«»") || strings.Contains(rest, "777") {
					t.Fatalf("of %s\n%s has %s", answer, protocol, leak.FindString(rest))
				}
				shown += strings.Count(sent, heldURL)
			}
		}
	})
	if shown == 0 {
		t.Error("no page got as far as a held value")
	}
}
