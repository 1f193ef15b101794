package bridge

import "github.com/jsondrip/jsondrip/lexer"

// Settings is what the options of package partial say. The zero Settings is the default.
type Settings[V any] struct {
	lexer.Options

	Prefix             string
	Schema             Holder[Schema[V]] // nil if there is none
	AllowDuplicateKeys bool
	MaxDigits          int // 0 for the default
	Pick               Pick
}

// A Pick says which document is the answer, where one was asked for and several differ.
type Pick uint8

// The picks.
const (
	PickNone  Pick = iota // it is an error
	PickFirst             // partial.First
	PickLast              // partial.Last
)
