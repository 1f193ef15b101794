package workload

// The JSON Schemas of the workloads have the keywords that structured output
// commonly uses: types, required keys, closed objects, enums, bounds and a pattern.
const (
	CallSchema = `{"type": "object", "additionalProperties": false,
		"required": ["query", "path", "limit", "exact", "fields", "min_score"],
		"properties": {
			"query": {"type": "string", "minLength": 1},
			"path": {"type": "string"},
			"limit": {"type": "integer", "minimum": 1, "maximum": 100},
			"exact": {"type": "boolean"},
			"fields": {"type": "array", "items": {"type": "string"}, "maxItems": 10},
			"min_score": {"type": "number", "minimum": 0, "maximum": 1}}}`

	RecordsSchema = `{"type": "array", "items": {"$ref": "#/$defs/record"}, "$defs": {
		"record": {"type": "object", "additionalProperties": false,
			"required": ["id", "name", "sku", "updated", "status", "price", "in_stock", "tags", "origin", "note"],
			"properties": {
				"id": {"type": "integer", "minimum": 1},
				"name": {"type": "string", "minLength": 1, "maxLength": 80},
				"sku": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]{4}$"},
				"updated": {"type": "string"},
				"status": {"enum": ["new", "active", "sold", "withdrawn"]},
				"price": {"type": "number", "minimum": 0},
				"in_stock": {"type": "boolean"},
				"tags": {"type": "array", "items": {"type": "string"}, "maxItems": 10},
				"origin": {"type": "object", "additionalProperties": false, "required": ["city", "zip"],
					"properties": {"city": {"type": "string"}, "zip": {"type": "string"}}},
				"note": {"type": "string"}}}}}`

	FileSchema = `{"type": "object", "additionalProperties": false, "required": ["path", "content"],
		"properties": {"path": {"type": "string"}, "content": {"type": "string"}}}`

	MessageSchema = `{"type": "object", "additionalProperties": false, "required": ["type", "seq", "text"],
		"properties": {"type": {"enum": ["intent", "step", "reply"]}, "seq": {"type": "integer"}, "text": {"type": "string"}}}`

	NumbersSchema = `{"type": "array", "items": {"type": "array", "items": {"type": "number", "maximum": 1000}}}`

	EscapesSchema = `{"type": "array", "items": {"type": "string", "maxLength": 1000}}`

	DeepSchema = `{"type": ["array", "object", "string"], "items": {"$ref": "#"}, "additionalProperties": {"$ref": "#"}}`

	WideSchema = `{"type": "object", "additionalProperties": {"type": "string"}}`
)
