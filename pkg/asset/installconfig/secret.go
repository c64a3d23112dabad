package installconfig

// Secret is text that hides itself when formatted or marshalled. Convert it to a string to read it.
type Secret string

const hidden = "[redacted]"

// String implements fmt.Stringer.
func (Secret) String() string { return hidden }

// GoString implements fmt.GoStringer.
func (Secret) GoString() string { return hidden }

// MarshalText keeps the value out of JSON and YAML.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }
