// Package bedrock lets package sse read Amazon Bedrock's streams, which come in binary
// frames and not as text.
//
// If you have the HTTP response, pass [Frames] to [sse.Read]:
//
//	s := stream.New(sse.Read(resp, bedrock.Frames()))
//
// If you use the AWS SDK, pass its result to [Events], inside the function for [sse.FromChunks].
//
// This is a package of its own so that only its users link AWS's eventstream package.
package bedrock

import (
	"bytes"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
)

// Frames lets a source read a body of ConverseStream or InvokeModelWithResponseStream.
// Any other body is read as it would be without this option.
//
// A frame with a wrong checksum fails the stream, and so does one that is larger than
// [sse.MaxEventSize]. What came before it is kept.
func Frames() sse.Option {
	return func(source *sse.Source) {
		if reader, ok := sources.Find[framing.FrameReader](source); ok {
			reader.OpenFramesWith(new(opener).open)
		}
	}
}

// An opener opens the frames of one response.
type opener struct {
	headers []byte // of the last event
	name    string // that they gave
}

// open decodes a frame, unless it has the very headers of the last one, as nearly all do.
// That takes more than half off the time to read a stream.
func (o *opener) open(data []byte) (framing.Frame, error) {
	headers, payload := framing.SplitFrame(data)
	if o.name != "" && bytes.Equal(headers, o.headers) {
		return framing.Frame{Name: o.name, Payload: string(payload)}, nil
	}
	message, err := eventstream.NewDecoder().Decode(bytes.NewReader(data), nil)
	if err != nil {
		return framing.Frame{}, err
	}
	opened := frameOf(message)
	if !opened.IsError {
		o.headers, o.name = append(o.headers[:0], headers...), opened.Name
	}
	return opened, nil
}

func frameOf(message eventstream.Message) framing.Frame {
	header := func(name string) string {
		text, _ := message.Headers.Get(name).(eventstream.StringValue)
		return string(text)
	}
	switch header(":message-type") {
	case "exception":
		return framing.Frame{Name: header(":exception-type"), IsError: true, Payload: string(message.Payload)}
	case "error":
		return framing.Frame{Name: header(":error-code"), IsError: true, Payload: header(":error-message")}
	}
	return framing.Frame{Name: header(":event-type"), Payload: string(message.Payload)}
}
