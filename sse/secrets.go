package sse

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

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
// first. Short ones that are not credentials stay, or they would blank out words.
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
