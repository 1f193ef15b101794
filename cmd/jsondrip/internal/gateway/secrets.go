package gateway

// The gateway never writes a key or a prompt of its own accord. But an upstream's error may echo
// either, and so may the model, whose text an error quotes. This file blanks those echoes out.

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const redacted = "[redacted]"

// The lengths, in bytes, from which a text counts as an echo.
const (
	shortestSecret = 8  // a whole key or message; anything shorter may be a plain word
	shortestQuote  = 24 // any part of a longer message
)

// identityHeader matches the names of headers that say whose request it is.
var identityHeader = regexp.MustCompile(`(?i)auth|api-?key|subscription|token|secret|cookie|organization|project`)

// ownerOf returns a text that is the same only for requests with the same credentials.
func ownerOf(r *http.Request) string {
	identity := maps.Clone(r.Header)
	maps.DeleteFunc(identity, func(name string, _ []string) bool { return !identityHeader.MatchString(name) })
	return string(encode(identity)) + r.URL.RawQuery
}

// withoutKeys blanks out a request's credentials.
func withoutKeys(text string, header http.Header) string {
	for name, values := range header {
		if !identityHeader.MatchString(name) {
			continue
		}
		for _, value := range values {
			if key := value[strings.LastIndexByte(value, ' ')+1:]; len(key) >= shortestSecret { // A scheme such as Bearer may come first.
				text = strings.ReplaceAll(text, key, redacted)
			}
		}
	}
	return text
}

// withoutPrompt blanks out what a text has in common with the content of some messages. It takes
// time in proportion to their size.
func withoutPrompt(text string, messages []object) string {
	starts := map[string][]int{} // of each stretch of the text that is as long as a quote
	for i := 0; i+shortestQuote <= len(text); i++ {
		starts[text[i:i+shortestQuote]] = append(starts[text[i:i+shortestQuote]], i)
	}
	quoted := make([]bool, len(text))
	var short []string
	for _, content := range contentsOf(messages) {
		if len(content) >= shortestSecret && len(content) < shortestQuote {
			short = append(short, content, redacted)
		}
		for i := 0; i+shortestQuote <= len(content); i++ {
			stretch := content[i : i+shortestQuote]
			for _, start := range starts[stretch] {
				copy(quoted[start:], slices.Repeat([]bool{true}, shortestQuote))
			}
			delete(starts, stretch)
		}
	}

	var kept strings.Builder
	for i := range len(text) {
		switch {
		case !quoted[i]:
			kept.WriteByte(text[i])
		case i == 0 || !quoted[i-1]:
			kept.WriteString(redacted)
		}
	}
	return strings.NewReplacer(short...).Replace(strings.ToValidUTF8(kept.String(), ""))
}

// contentsOf returns the texts of some messages. One with escapes is also given as it stands in
// JSON, since that is how a server quotes a request.
func contentsOf(messages []object) (contents []string) {
	add := func(holder object, key string) {
		if text := holder.text(key); text != "" {
			contents = append(contents, text)
			if written := holder[key][1 : len(holder[key])-1]; string(written) != text {
				contents = append(contents, string(written))
			}
		}
	}
	for _, message := range messages {
		add(message, "content")
		var parts []object
		_ = json.Unmarshal(message["content"], &parts) // A string has no parts.
		for _, part := range parts {
			add(part, "text")
		}
	}
	return contents
}
