package framing

// This file cuts a body in AWS's binary event stream encoding into frames. A frame is
// opened only once its lengths and checksums have proved right.

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
)

// A frame begins with a prelude: its own length, the length of its headers, and a
// checksum of those two. Then come the headers, the payload and a checksum of it all.
const (
	preludeSize  = 12
	checksumSize = 4
)

// frameLengths returns what a prelude says of its frame.
func frameLengths(prelude []byte) (total, headers int64) {
	return int64(binary.BigEndian.Uint32(prelude)), int64(binary.BigEndian.Uint32(prelude[4:]))
}

// SplitFrame returns the parts of a whole frame whose lengths are right.
func SplitFrame(data []byte) (headers, payload []byte) {
	_, size := frameLengths(data)
	inner := data[preludeSize : len(data)-checksumSize]
	return inner[:size], inner[size:]
}

// A Frame is one message of an AWS event stream.
type Frame struct {
	Name    string // the name of the event, or of the error
	IsError bool
	Payload string // JSON, or an error's plain message
}

// A FrameOpener decodes one whole frame, whose lengths and checksums are right.
type FrameOpener func(data []byte) (Frame, error)

// A FrameReader is a source that can read frames, once it is given a way to open them.
// Package bedrock has that, so only a program that imports it links AWS's code.
type FrameReader interface{ OpenFramesWith(FrameOpener) }

// HasFrames reports whether a body begins with a binary frame. A first frame is small,
// so it shows by its zeros even if it is damaged or cut.
func (b *Body) HasFrames() bool {
	in := &b.in
	if first := in.peek(1); len(first) == 0 || first[0] == '{' || first[0] == '[' {
		return false
	}
	head := in.peek(preludeSize)
	startsWithZeros := head[0] == 0 && (len(head) == 1 || head[1] == 0)
	return startsWithZeros || len(head) == preludeSize && isIntact(head)
}

// isIntact reports whether a prelude or a frame ends with the checksum of the rest.
func isIntact(data []byte) bool {
	end := len(data) - checksumSize
	return crc32.ChecksumIEEE(data[:end]) == binary.BigEndian.Uint32(data[end:])
}

// Frames returns the feed of a body that has frames, in place of the body itself.
func (b *Body) Frames(open FrameOpener) Feed { return &frameFeed{in: &b.in, open: open} }

// A frameFeed is the feed of a body in AWS's event stream encoding. It finds where each
// frame ends, so that one past the size limit is refused before it is read.
type frameFeed struct {
	in     *buffer
	open   FrameOpener
	offset int64 // where the next frame starts in the body
}

func (f *frameFeed) Next() (Event, error) {
	data, err := f.take()
	if err != nil {
		return Event{}, err
	}
	opened, err := f.open(data)
	if err != nil {
		return Event{}, f.damaged(err.Error())
	}
	f.offset += int64(len(data))
	if opened.IsError {
		return Event{}, fault.FromAWS(opened.Name, fault.ParseBody(opened.Payload), opened.Payload)
	}
	return Event{Type: opened.Name, Data: opened.Payload}, nil
}

// take returns the bytes of the next frame, which are valid until the next read.
func (f *frameFeed) take() ([]byte, error) {
	prelude := f.in.peek(preludeSize)
	if len(prelude) < preludeSize {
		return nil, f.ending()
	}
	size, headers := frameLengths(prelude)
	switch {
	case !isIntact(prelude):
		return nil, f.damaged("the checksum of its lengths does not match")
	case size < preludeSize+headers+checksumSize:
		return nil, f.damaged(fmt.Sprintf("its length of %d bytes is too small", size))
	}
	if err := f.in.limit.Check(int(min(size, LargestEvent+1))); err != nil {
		return nil, err
	}
	data := f.in.peek(int(size))
	switch {
	case len(data) < int(size):
		return nil, f.ending()
	case !isIntact(data):
		return nil, f.damaged("its checksum does not match")
	}
	f.in.next += len(data)
	return data, nil
}

// ending returns why no whole frame is left.
func (f *frameFeed) ending() error {
	switch {
	case f.in.err != io.EOF: //nolint:errorlint // io.Reader returns it bare.
		return fault.Dropped(f.in.err)
	case len(f.in.unread()) > 0:
		return fault.ErrCutEvent
	}
	return io.EOF
}

func (f *frameFeed) damaged(cause string) error {
	return fmt.Errorf("the frame at byte %d of the body is damaged: %s", f.offset, cause)
}
