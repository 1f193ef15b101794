package infer

// Reflection cannot see what an UnmarshalJSON method reads, so this file calls the method with
// samples to find out. A wrong guess may mislead the model, but the method still judges the answer.

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/jsondrip/jsondrip/internal/gotype"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

func decodesItself(t reflect.Type) bool {
	return implements[json.Unmarshaler](t) || implements[encoding.TextUnmarshaler](t)
}

// samples are offered to an UnmarshalJSON method, to learn what kind of JSON it reads.
var samples = []string{
	`"2025-01-31T09:30:00Z"`, `"2025-01-31"`, `"2025-01-31 09:30:00"`, `"2025/01/31"`, `"2025年01月31日"`, `"09:30"`,
	`"1h30m"`, `"https://example.com/"`, `1`, `"1"`, `true`,
}

// selfDecoding returns the schema of a type with UnmarshalJSON. A provider needs a stated
// type, so the model is asked for what the method is seen to read. The method may read
// more than that, so the answer is held only to the keywords of the field's tag, unless the
// type is a plain struct or a wrapper.
func (in *inference) selfDecoding(t reflect.Type) *jsonschema.Schema {
	if actsAsStruct(t) && (!in.lenient || readsOnlyObjects(t)) {
		return in.byKind(t)
	}
	sample := sampleOf(t)
	s := &jsonschema.Schema{}
	switch kind := sample.Kind(); {
	case kind == partial.String:
		s.Type = "string"
		if sample.Text() != "" && !reads(t, `"a"`) { // The method reads only strings of a certain form.
			s.Examples = []any{sample.Text()}
		}
	case kind == partial.Number && (isSigned(t.Kind()) || isUnsigned(t.Kind()) || !reads(t, "1.5")):
		s.Type = "integer"
	case kind == partial.Number || kind == partial.Bool:
		s.Type = kind.String()
	case wrappedType(t) != nil:
		s = in.schemaOf(wrappedType(t))
		if in.lenient {
			in.nullable = append(in.nullable, s)
		}
		return s
	case kind >= partial.Array && !in.lenient && writesItsOwnKind(t, kind):
		return in.byKind(t)
	}
	if in.lenient && t.Kind() != reflect.String {
		in.untyped = append(in.untyped, s)
	}
	return extend(t, s)
}

func readsOnlyObjects(t reflect.Type) bool {
	return !reads(t, "[]") && !reads(t, `"a"`) && !slices.ContainsFunc(samples, func(sample string) bool { return reads(t, sample) })
}

// sampleOf returns JSON of the kind that a type with UnmarshalJSON reads. It is absent if
// the type reads every kind, or if nothing shows which.
func sampleOf(t reflect.Type) partial.Value {
	if reads(t, `"a"`) && reads(t, "1") && reads(t, "true") && reads(t, "[]") {
		return partial.Value{}
	}
	zero, _ := validator.Read(emptyJSON(t))
	if zero.Kind() > partial.Null && reads(t, zero.String()) {
		return zero
	}
	for _, sample := range samples {
		if reads(t, sample) {
			value, _ := validator.Read(sample)
			return value
		}
	}
	// The method has refused every sample, as that of an enum would. It most likely reads the
	// kind of JSON that the type writes.
	if zero.Kind() == partial.String || t.Kind() == reflect.String || implements[encoding.TextUnmarshaler](t) || isTime(t) {
		zero, _ = validator.Read(`""`)
	} else if zero.Kind() < partial.Array || zero.String() == "{}" {
		zero = partial.Value{}
	}
	return zero
}

// isTime reports whether a type is a time.Time by another name, or a struct around one.
func isTime(t reflect.Type) bool {
	timeType := reflect.TypeFor[time.Time]()
	return t.ConvertibleTo(timeType) || t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == timeType && !knowsOwnKeys(t)
}

// writesItsOwnKind reports whether a slice, array or map is written as any other would be.
func writesItsOwnKind(t reflect.Type, written partial.Kind) bool {
	isList := t.Kind() == reflect.Slice || t.Kind() == reflect.Array
	return t.Kind() != reflect.Struct && isList == (written == partial.Array) && !implements[json.Marshaler](t)
}

// decode returns the error of decoding a text into a new value of a type.
func decode(t reflect.Type, text string) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // The method did not expect such a text.
			err = fmt.Errorf("%v", cause)
		}
	}()
	return json.Unmarshal([]byte(text), reflect.New(t).Interface())
}

// reads reports whether a text decodes into a type.
func reads(t reflect.Type, text string) bool { return decode(t, text) == nil }

// emptyJSON returns the JSON of a type's empty value, or nothing if it has none.
func emptyJSON(t reflect.Type) string {
	defer func() { _ = recover() }()
	empty := reflect.New(t)
	switch t.Kind() {
	case reflect.Slice:
		empty.Elem().Set(reflect.MakeSlice(t, 0, 0))
	case reflect.Map:
		empty.Elem().Set(reflect.MakeMap(t))
	default:
	}
	data, _ := json.Marshal(empty.Interface())
	return string(data)
}

// actsAsStruct reports whether a type's methods read and write its fields as encoding/json
// would. Most do: they exist to check the value, or to finish it.
func actsAsStruct(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	fields := gotype.Fields(t)
	empty, _ := validator.Read(emptyJSON(t))
	for key := range empty.Members() {
		if !slices.ContainsFunc(fields, func(f gotype.Field) bool { return f.Name == key }) {
			return false
		}
	}
	return knowsOwnKeys(t) && readsEmptyFields(t, fields)
}

// knowsOwnKeys reports whether a struct looks for the key of any of its fields.
func knowsOwnKeys(t reflect.Type) bool {
	return slices.ContainsFunc(gotype.Fields(t), func(f gotype.Field) bool { return knowsKey(t, f.Name) })
}

// knowsKey reports whether a type treats a key differently from one that it cannot know.
func knowsKey(t reflect.Type, key string) bool {
	const unknown = "no such key"
	return slices.ContainsFunc([]string{"true", "[]"}, func(value string) bool {
		ifUnknown := fmt.Sprint(decode(t, "{"+member(unknown, value)+"}"))
		return fmt.Sprint(decode(t, "{"+member(key, value)+"}")) != strings.ReplaceAll(ifUnknown, unknown, key)
	})
}

// readsEmptyFields reports whether a struct takes each field in the form of the field's
// own type. One that reads a time.Time from a number does not.
func readsEmptyFields(t reflect.Type, fields []gotype.Field) bool {
	var members []string
	for _, f := range fields {
		if empty := emptyJSON(f.Type); !f.Quoted && reads(f.Type, empty) {
			members = append(members, member(f.Name, empty))
		}
	}
	// A method that checks its fields may refuse empty ones, as it refuses missing ones.
	err := decode(t, "{"+strings.Join(members, ",")+"}")
	return err == nil || err.Error() == fmt.Sprint(decode(t, "{}"))
}

func member(key, value string) string { return validator.Encode(key) + ":" + value }

// wrappedType returns the T of a generic wrapper such as Optional[T], or nil. That is a struct
// of one value and some flags, which reads the JSON of the value.
func wrappedType(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct || !strings.Contains(t.Name(), "[") {
		return nil
	}
	var values []reflect.Type
	for field := range t.Fields() {
		if field.Type.Kind() != reflect.Bool {
			values = append(values, pointee(field.Type))
		}
	}
	if len(values) != 1 || values[0] == t || !reads(t, emptyJSON(values[0])) {
		return nil
	}
	return values[0]
}
