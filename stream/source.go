package stream

import "github.com/jsondrip/jsondrip/internal/sources"

// A Source gives the deltas of one response. Package sse makes one from a
// provider's response.
//
// A source that wraps another keeps what else the other can do, such as being woken, if it
// embeds it or has a method Unwrap() Source that returns it.
type Source interface {
	// Next waits for the next delta. At the end it returns io.EOF, and if the
	// connection broke, an error that wraps [ErrDropped]; in both cases it is the
	// deltas that tell whether the response had finished. Any other error fails
	// the stream.
	Next() (Delta, error)

	// Close releases the source. It is called once, and never during Next.
	Close() error
}

// ErrDropped marks the error of a [Source] whose connection broke.
var ErrDropped = sources.ErrDropped

// An Interrupter is a [Source] whose Next can be woken. Without it, a timeout, a done
// context or a Close from another goroutine takes effect only when Next returns.
type Interrupter interface {
	// Interrupt makes any call of Next, now or later, return soon. It is called
	// from another goroutine, perhaps more than once, and perhaps during or after Close.
	Interrupt()
}

// A retrier is a [Source] that can ask the model again. Package retry has one.
type retrier = sources.Retrier[Source, Result]

// A lender gives the deltas of one of this module's own sources by address.
type lender = sources.Lender[Delta]

// hiddenAbilities is embedded in a source, and holds what it can do besides giving deltas.
type hiddenAbilities = sources.Hidden

// abilities are those of a source that a new stream looks for. Each is nil if it is lacking.
type abilities struct {
	retrier     retrier
	interrupter Interrupter
	limiter     sources.MemoryLimiter
	messenger   sources.Messenger
	identifier  sources.Identifier
}

// abilitiesOf finds the outermost of each ability, in one walk through a source's wrappers.
func abilitiesOf(source Source) (can abilities) {
	for layer := range sources.Layers(source) {
		if can.retrier == nil {
			can.retrier, _ = layer.(retrier)
		}
		if can.interrupter == nil {
			can.interrupter, _ = layer.(Interrupter)
		}
		if can.limiter == nil {
			can.limiter, _ = layer.(sources.MemoryLimiter)
		}
		if can.messenger == nil {
			can.messenger, _ = layer.(sources.Messenger)
		}
		if can.identifier == nil {
			can.identifier, _ = layer.(sources.Identifier)
		}
	}
	return can
}

// A Delta is one piece of a response. The zero Kind and Choice make it a piece
// of the answer. Its fields take effect in the order listed.
type Delta struct {
	Restart bool // withdraw everything so far, and start again

	Kind   PartKind
	Prose  bool // Text is words for the reader, and any JSON in it is not the answer
	Choice int
	Call   *Call  // which call, if Kind is ToolPart; it is enough to begin one
	Text   string // it may end anywhere, even inside a character

	Finish *Finish // of the choice; the worst counts, but a normal one is void if content follows
	Usage  *Usage  // replaces any earlier one
	End    bool    // the format's end marker: a choice with no Finish ended normally

	// The fields are ordered to take 64 bytes. A size that is no multiple of 16 is copied
	// in pieces that overlap, and the processor stalls on those for each delta.
}

// A Call identifies a tool call. Of each string, the first that is not empty
// stays. A flag stays once any delta has set it.
type Call struct {
	Index     int // tells the calls of a choice apart
	ID        string
	Name      string
	Namespace string // of the name, where the provider groups tools
	Server    bool   // the provider runs it, so the caller must not

	// FreeText says that the call's input is not JSON. That is not parsed, so the part holds
	// no document; read it with [Part.Raw].
	FreeText bool

	// Ambiguous says that a fragment could have belonged to this call or to another,
	// so the call is not safe to run.
	Ambiguous bool

	// Retracted says that the provider took the call back. The caller must not run
	// it, and it does not count towards the verdict.
	Retracted bool
}

// Usage is the provider's count of tokens.
type Usage struct {
	Input     int `json:"input"`  // cached tokens included
	Output    int `json:"output"` // reasoning included
	Reasoning int `json:"reasoning"`
	Cached    int `json:"cached"` // the input that was read from the provider's cache
}

// A Finish is why the provider stopped.
type Finish struct {
	Class   FinishClass `json:"class"`
	Reason  string      `json:"reason"`            // the provider's own word
	Message string      `json:"message,omitempty"` // its explanation, if it gave one
}

// FinishClass is what a finish reason means.
type FinishClass uint8

// The classes of finish, from best to worst.
const (
	FinishComplete FinishClass = sources.Complete // the model chose to stop; its JSON may still be cut
	FinishInvalid  FinishClass = sources.Invalid  // it stopped, and the provider found that the answer breaks the schema
	FinishPaused   FinishClass = sources.Paused   // a further request would continue it
	FinishLength   FinishClass = sources.Length   // a token or context limit
	FinishFiltered FinishClass = sources.Filtered
	FinishRefused  FinishClass = sources.Refused
	FinishFailed   FinishClass = sources.Failed // an error, or a reason that is not known
)

var finishNames = [...]string{"none", "complete", "invalid", "paused", "length", "filtered", "refused", "failed"}

// String returns "none" for the zero class: no finish reason came.
func (c FinishClass) String() string { return finishNames[min(c, FinishFailed)] }

// MarshalText returns the same name as String.
func (c FinishClass) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
