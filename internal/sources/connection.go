package sources

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Package stream exports and documents these.
var (
	ErrDropped = errors.New("connection dropped")
	ErrIdle    = errors.New("no delta came within the idle timeout")
)

// breaks are the errors that mean a broken connection wherever they stand in a chain.
var breaks = []error{
	ErrDropped, io.EOF, io.ErrUnexpectedEOF, os.ErrDeadlineExceeded,
	syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE,
}

// Broke reports whether an error says that a connection was made and then broke, before the
// response's headers or after them. A failure to connect is no break, and neither is the end
// of a context. An io.EOF is one, so look for a source's normal end first.
func Broke(err error) bool {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && !errors.Is(err, ErrDropped) {
		return op.Op == "read" || op.Op == "write"
	}
	return slices.ContainsFunc(breaks, func(target error) bool { return errors.Is(err, target) }) || isHTTP2Error(err)
}

// isHTTP2Error reports whether an error is a reset stream or a lost connection in HTTP/2.
// Package net/http exports no type for those, so only their words show them.
func isHTTP2Error(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if text := err.Error(); strings.HasPrefix(text, "http2: ") || strings.HasPrefix(text, "stream error: stream ID ") {
			return true
		}
	}
	return false
}

// Dropped returns an error that wraps both cause and [ErrDropped].
func Dropped(cause error) error {
	if errors.Is(cause, ErrDropped) {
		return cause
	}
	return fmt.Errorf("%w: %w", ErrDropped, cause)
}

// MarkDropped returns [Dropped] of an error that is a broken connection, and any other
// error as it is.
func MarkDropped(err error) error {
	if Broke(err) {
		return Dropped(err)
	}
	return err
}
