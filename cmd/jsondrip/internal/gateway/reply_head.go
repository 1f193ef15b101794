package gateway

// A reply names itself as the upstream's response did, so that a client can look it up there.
// Package sse hands on only the answer, so the other members are read from the body's first payload.

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"sync"
)

// How many bytes of a body are kept. An unstreamed response is all one payload.
const (
	streamedOpening = 16 << 10
	wholeOpening    = 16 << 20
)

// An opening is a response's body, which keeps the first bytes that are read from it.
type opening struct {
	io.ReadCloser

	mu    sync.Mutex // A read may outlast a stream that has timed out.
	limit int
	kept  []byte
}

func (o *opening) Read(buffer []byte) (int, error) {
	n, err := o.ReadCloser.Read(buffer)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.kept = append(o.kept, buffer[:min(n, o.limit-len(o.kept))]...)
	return n, err
}

// take returns the members of the first payload, or nil if it is not all there. No more is kept.
func (o *opening) take() (members object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if start := bytes.IndexByte(o.kept, '{'); start >= 0 {
		_ = json.NewDecoder(bytes.NewReader(o.kept[start:])).Decode(&members) // Anything else leaves it nil.
	}
	o.kept, o.limit = nil, 0
	return members
}

// A head is the members that a completion and each of its chunks begin with.
type head struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	Model   string `json:"model"`

	others object // the upstream's members that the gateway does not write, such as system_fingerprint
}

// head returns the reply's head. The first call fixes it, from the latest response.
func (x *exchange) head() head {
	if x.shared != nil {
		return *x.shared
	}
	members := x.opening.take()
	x.shared = &head{
		ID: cmp.Or(members.text("id"), "chatcmpl-"+rand.Text()), Object: "chat.completion", Created: x.started.Unix(),
		Model: cmp.Or(members.text("model"), x.request.model), others: members,
	}
	if x.chunks != nil {
		x.shared.Object = "chat.completion.chunk"
	}
	for _, own := range []string{"id", "object", "created", "model", "choices", "usage", "error", "jsondrip"} {
		delete(members, own)
	}
	return *x.shared
}

// encode returns the completion's JSON, with the other members of its head.
func (c completion) encode() json.RawMessage {
	if len(c.others) == 0 {
		return encode(c)
	}
	members := maps.Clone(c.others)
	_ = json.Unmarshal(encode(c), &members) // A completion is an object.
	return encode(members)
}
