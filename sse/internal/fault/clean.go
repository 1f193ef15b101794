package fault

// This file makes an error fit to log: bounded, printable, and with nothing of the request.
// Secrets go before a text is shortened, so that no part of one is left at the cut.

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
)

// How many bytes of a provider's text an error keeps.
const (
	maxMessage = 2000
	maxExcerpt = 300
	maxCode    = 100
)

// Cleaned returns the report as a caller may see it. The request may be nil. Only here is
// the request at hand, so this is also where its host has a say in whether to retry.
func (e *Report) Cleaned(request *http.Request) *Report {
	request = cmp.Or(e.Request, request)
	shown := &Report{Status: e.Status, Code: clean(e.Code, maxCode, request), RetryAfter: e.RetryAfter, Hints: e.Hints}
	shown.Hints.body = cmp.Or(alibabaAdvice(e, request), e.Hints.body)
	if e.excerpt {
		shown.Message = cleanExcerpt(e.Message, request)
	} else {
		shown.Message = clean(e.Message, maxMessage, request)
	}
	return shown
}

// CleanText returns an error of this package that quotes the body, with the quote cleaned.
// It returns any other error as it is.
func CleanText(err error, request *http.Request) error {
	e, quotes := err.(*textError) //nolint:errorlint // It is replaced, which a wrapped one could not be.
	switch {
	case !quotes:
		return err
	case errors.Is(e.cause, ErrNotResponse), errors.Is(e.cause, errOddEnding):
		return &textError{e.cause, cleanExcerpt(e.text, request)}
	}
	// A syntax error holds some of the text too.
	return &textError{errors.New(clean(e.cause.Error(), maxMessage, request)), cleanExcerpt(e.text, request)}
}

func clean(text string, size int, request *http.Request) string {
	return display.Head(withoutSecrets(text[:min(len(text), maxErrorBody)], request), size)
}

// cleanExcerpt returns the start of a body on one line.
func cleanExcerpt(text string, request *http.Request) string {
	return clean(strings.Join(strings.Fields(text[:min(len(text), maxErrorBody)]), " "), maxExcerpt, request)
}

var (
	credentialName = regexp.MustCompile(`(?i)auth|key|token|secret|cookie|sig|password`)
	harmlessHeader = regexp.MustCompile(`(?i)^(accept|content-|connection$|cache-control$)`)
)

// withoutSecrets blanks out what a provider or proxy echoed of the request.
func withoutSecrets(text string, request *http.Request) string {
	if request == nil || text == "" {
		return text
	}
	var pairs []string
	for _, secret := range secretsOf(request) {
		pairs = append(pairs, secret, "[redacted]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// secretsOf lists the request's URL, header values and query values, longest
// first. It leaves out short values that are not credentials, which would blank out plain words.
func secretsOf(request *http.Request) []string {
	var secrets []string
	add := func(name string, values ...string) {
		shortest := 12
		if credentialName.MatchString(name) {
			shortest = 4
		}
		for _, v := range values {
			_, afterScheme, _ := strings.Cut(v, " ")
			for _, form := range append(strings.Split(v, "; "), v, afterScheme) {
				if len(form) >= shortest {
					secrets = append(secrets, form, url.QueryEscape(form), strings.ReplaceAll(form, "/", `\/`))
				}
			}
		}
	}
	for name, values := range request.Header {
		if !harmlessHeader.MatchString(name) {
			add(name, values...)
		}
	}
	if _, password, ok := request.BasicAuth(); ok {
		add("password", password)
	}
	if u := request.URL; u != nil {
		password, _ := u.User.Password()
		add("password", password)
		add("url", u.String())
		for name, values := range u.Query() {
			add(name, values...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
}

// withoutURL returns the cause of an HTTP client's error, whose own text has the
// URL, and so perhaps a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return withoutURL(failed.Err)
	}
	return err
}
