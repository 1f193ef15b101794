package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/output"
	"github.com/jsondrip/jsondrip/internal/pointer"
)

// check refuses what would otherwise be ignored in silence.
func (c *config) check(flags *pflag.FlagSet) error {
	switch {
	case c.command == "":
		return errors.New("name a command first: stream, parse, eval or serve")
	case len(c.files) == 0:
		return errors.New("eval needs files or folders, or - for standard input")
	case c.command == streamCommand && len(c.files) > 1:
		return fmt.Errorf("stream reads one file, and was given %d; parse and eval read many", len(c.files))
	case c.textCalls && c.tools == "":
		return errors.New("--text-calls needs --tools, since only a declared tool can be called in the text")
	case flags.Changed("chunk") && c.chunk < 1:
		return errors.New("--chunk must be at least 1")
	case c.choice < 0 || c.delay < 0 || c.idleTimeout < 0:
		return errors.New("--choice, --delay and --idle-timeout cannot be negative")
	}
	return cmp.Or(c.checkReading(), c.checkBulk(flags), c.checkOutput(flags), c.checkSchema(flags))
}

func (c *config) checkReading() error {
	switch {
	case c.strict && c.inReasoning:
		return errors.New("--in-reasoning cannot be used with --strict, which allows no reasoning")
	case c.strict && c.textCalls:
		return errors.New("--text-calls cannot be used with --strict, which allows no markup")
	case c.strict && c.latex:
		return errors.New("--latex cannot be used with --strict, which allows no repairs")
	}
	return nil
}

func (c *config) checkBulk(flags *pflag.FlagSet) error {
	if c.field != "" && c.input != "auto" && c.input != "lines" {
		return fmt.Errorf("--field reads records, so it cannot be used with --input %s", c.input)
	}
	if c.bulk {
		for _, name := range []string{"output", "select", "chunk", "delay"} {
			if flags.Changed(name) && (name != "output" || c.output != output.Result) {
				return fmt.Errorf("--%s is for one text; in bulk, parse prints one result for each output", name)
			}
		}
	} else if c.command == parseCommand {
		for _, name := range []string{"id-field", "format"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s is for parse in bulk: give several files, --field or --input", name)
			}
		}
	}
	return nil
}

func (c *config) checkOutput(flags *pflag.FlagSet) error {
	switch {
	case len(c.selection) > 0 && c.output != output.Docs:
		return fmt.Errorf("--select cannot be used with --output %s", c.output)
	case c.output == output.Message && flags.Changed("choice"):
		return errors.New("--output message prints the first choice, so it cannot be used with --choice")
	case flags.Changed("choice") && output.Named(c.output).EveryPart:
		return fmt.Errorf("--choice cannot be used with --output %s, which has every choice", c.output)
	case c.migrateTo != "" && !c.bulk && (c.output != output.Docs || len(c.selection) > 0):
		return errors.New("--migrate converts whole documents, so it cannot be used with --select or another --output")
	}
	return nil
}

func (c *config) checkSchema(flags *pflag.FlagSet) error {
	switch {
	case flags.Changed("schema") && c.schema == "":
		return errors.New("--schema needs a file name")
	case flags.Changed("tools") && c.tools == "":
		return errors.New("--tools needs a file name")
	case c.tools == input.Stdin && (c.schema == input.Stdin || slices.Contains(c.files, input.Stdin)):
		return errors.New("--tools cannot be standard input while the schema or the input is")
	case c.schema == input.Stdin && slices.Contains(c.files, input.Stdin):
		return errors.New("the schema and the input cannot both be standard input")
	case c.expected == input.Stdin && slices.Contains(c.files, input.Stdin):
		return errors.New("--expected and the input cannot both be standard input")
	case (c.defaults || c.coerce || c.refs != nil) && c.schema == "" && c.tools == "":
		return errors.New("--defaults, --coerce and --ref need --schema or --tools")
	case flags.Changed("migrate") && (c.migrateTo == "" || c.registry == ""):
		return errors.New("--migrate needs a version, and --registry")
	}
	return nil
}

func parseShare(text string) (float64, error) {
	share, err := strconv.ParseFloat(text, 64)
	if err == nil && share >= 0 && share <= 1 {
		return share, nil
	}
	return 0, errors.New("want a share from 0 to 1, such as 0.95")
}

// setMember returns a flag's function that stores the pointer to a record's member.
func setMember(path *string) func(string) error {
	return func(text string) error {
		if text == "" {
			return errors.New("want a key such as output, or a pointer such as /choices/0/text")
		}
		*path = pointerTo(text)
		return nil
	}
}

// pointerTo takes a pointer, or the key of a member of the root.
func pointerTo(member string) string {
	if strings.HasPrefix(member, "/") {
		return member
	}
	return "/" + pointer.Escape(member)
}

// A oneOf is a flag whose value is one of a few words.
type oneOf struct {
	value *string
	words []string
}

func (o oneOf) Set(word string) error {
	if !slices.Contains(o.words, word) {
		return errors.New("want " + list(o.words))
	}
	*o.value = word
	return nil
}

func (o oneOf) String() string { return *o.value }
func (oneOf) Type() string     { return "word" }

func list(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
