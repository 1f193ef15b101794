package schema

import "github.com/jsondrip/jsondrip/partial"

// An Option changes what a [Schema] does.
type Option struct{ apply func(*config) error }

type config struct {
	defaults  bool
	coerce    bool
	formats   bool
	resources []resource
	rules     []func(partial.Value) error
	reply     *reply
}

type resource struct{ url, text string }

func set(change func(*config)) Option {
	return Option{func(c *config) error { change(c); return nil }}
}

// Defaults gives each missing member its default when its object closes, and
// reports that as a repair of kind Defaulted. A default that breaks its own schema
// is not used; nor is one in a union whose branch is still in doubt.
func Defaults() Option { return set(func(c *config) { c.defaults = true }) }

// Coerce mends a value that would doom the document, if nothing is lost by it,
// and reports that as a repair of kind Coerced:
//   - a string that holds JSON, such as "25", "true" or "[1, 2]", becomes that JSON;
//   - a string that differs from one enum value only in letter case becomes that value;
//   - an optional member that is null, and must not be, is left out.
//
// A valid document is never changed. A string that may yet be coerced stays out of
// snapshots until that is settled.
func Coerce() Option { return set(func(c *config) { c.coerce = true }) }

// Formats checks the format keyword under a $schema of 2019-09 or 2020-12, which
// make it a mere note. Everywhere else it is checked without this option.
func Formats() Option { return set(func(c *config) { c.formats = true }) }

// Resource supplies the schema that a $ref names by this URL, which may be
// relative, as in "address.json".
func Resource(url string, data []byte) Option {
	supplied := resource{url, string(data)}
	return set(func(c *config) { c.resources = append(c.resources, supplied) })
}

// Rule adds a check that a schema cannot state. It gets each document that passed
// the schema, as a T, and may be called by several goroutines at once.
//
// Its error makes the document invalid, and is the cause of the
// [*partial.InvalidError]. To name paths, return such an error yourself.
func Rule[T any](rule func(T) error) Option {
	return set(func(c *config) {
		c.rules = append(c.rules, func(doc partial.Value) error {
			value, err := partial.Decode[T](doc)
			if err != nil {
				return err
			}
			return rule(value)
		})
	})
}
