package recipes

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"charm.land/fantasy"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
)

func fromFantasy(ctx context.Context, model fantasy.LanguageModel, call fantasy.Call) (stream.Source, error) {
	var asked fantasyRequest
	parts, err := model.Stream(context.WithValue(ctx, fantasyTransport{}, &asked), call)
	if err != nil {
		return nil, err
	}
	for part := range parts { // Some providers make the request only once their parts are read.
		if part.Type != fantasy.StreamPartTypeWarnings {
			err = part.Error
			break
		}
	}
	if asked.response == nil {
		return nil, cmp.Or(err, errors.New("the provider's HTTP client does not use fantasyTransport"))
	}
	return sse.Read(asked.response, bedrock.Frames()), nil
}

// A fantasyRequest travels in the context, and receives the provider's response.
type fantasyRequest struct{ response *http.Response }

// fantasyTransport keeps the response for fromFantasy, and gives fantasy an empty one.
// Redirects and other requests pass through.
type fantasyTransport struct{ http.RoundTripper }

func (t fantasyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	asked, found := request.Context().Value(fantasyTransport{}).(*fantasyRequest)
	if err != nil || !found || response.StatusCode/100 == 3 {
		return response, err
	}
	asked.response = response
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: request}, nil
}
