package engine

import (
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/partial"
)

type (
	// An Option changes one package's configuration, of type C.
	Option[C any] = bridge.Option[C]

	// AnyOption is an [Option] of any package, so that one list can hold those of several.
	AnyOption = bridge.AnyOption

	// Settings is what the options of package partial say, for a package that must act
	// on them too. The zero Settings is the default.
	Settings = bridge.Settings[partial.Value]
)

// SettingsOf returns the settings that some options give.
func SettingsOf(opts []partial.Option) (s Settings) {
	for _, opt := range opts {
		opt(&s)
	}
	return s
}

// Limit returns the limit that an option sets: n, or the usual one if n is not positive.
func Limit(n, usual int) int { return bridge.Limit(n, usual) }
