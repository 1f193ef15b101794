package console_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
)

func TestNoteFollowsWhatWasPrintedAndStaysText(t *testing.T) {
	var terminal strings.Builder
	con := console.New(&terminal, &terminal, func() { t.Error("the console stopped the command") })
	con.Print("first\n")
	con.Note("%s", "\x1b[2J")
	printed, note, _ := strings.Cut(terminal.String(), "\n")
	if printed != "first" || !strings.HasPrefix(note, "jsondrip: ") || strings.Contains(note, "\x1b") {
		t.Errorf("got %q", terminal.String())
	}
}

func TestBrokenOutputStopsTheCommand(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	stopped := false
	con := console.New(writer, io.Discard, func() { stopped = true })
	con.Print("lost")
	con.Flush()
	if !stopped || !errors.Is(con.Err(), io.ErrClosedPipe) {
		t.Errorf("stopped is %v, and the error %v", stopped, con.Err())
	}
}
