package discovery

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CheckRequest returns all that is wrong with a request's parameters and body.
func (m *Method) CheckRequest(path map[string]string, query url.Values, body []byte) error {
	c := &checker{document: m.document, method: m.ID}
	for name, value := range path {
		if s := m.Parameters[name]; s != nil {
			c.text("parameter "+name, s, value)
		}
	}
	for name, values := range query {
		s := m.Parameters[name]
		if s == nil {
			s = m.document.Parameters[name]
		}
		switch {
		case s == nil || s.Location != "query":
			c.fail("parameter "+name, "is unknown")
		case len(values) > 1 && !s.Repeated:
			c.fail("parameter "+name, "is repeated")
		default:
			for _, value := range values {
				c.text("parameter "+name, s, value)
			}
		}
	}
	for name, s := range m.Parameters {
		if s.Required && s.Location == "query" && !query.Has(name) {
			c.fail("parameter "+name, "is required")
		}
	}
	c.body(m.Request, body)
	return c.err()
}

// CheckReply returns all that is wrong with the body of a successful reply.
func (m *Method) CheckReply(body []byte) error {
	c := &checker{document: m.document}
	c.body(m.Response, body)
	return c.err()
}

// Lists reports whether the items of a Compute listing have a field, such as labels.owner.
func (m *Method) Lists(field string) bool {
	s := m.Response
	for name := range strings.SplitSeq("items."+field, ".") {
		if s = m.document.resolve(s); s.Items != nil {
			s = m.document.resolve(s.Items)
		}
		if s.AdditionalProperties != nil {
			s = s.AdditionalProperties
		} else if s = s.Properties[name]; s == nil {
			return false
		}
	}
	return true
}

type checker struct {
	*document
	// method is empty for a reply, in which nothing is required.
	method string
	faults []string
}

func (c *checker) fail(where, format string, args ...any) {
	c.faults = append(c.faults, where+" "+fmt.Sprintf(format, args...))
}

func (c *checker) err() error {
	if len(c.faults) == 0 {
		return nil
	}
	slices.Sort(c.faults)
	return errors.New(strings.Join(c.faults, "; "))
}

func (c *checker) body(s *schema, body []byte) {
	if s == nil {
		if len(body) > 0 {
			c.fail("body", "is not expected")
		}
		return
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if !json.Valid(body) || decoder.Decode(&value) != nil || value == nil {
		c.fail("body", "is not a JSON object")
		return
	}
	c.value(s.Ref, s, value)
}

func (c *checker) value(where string, s *schema, value any) {
	s = c.resolve(s)
	if s.Type == "any" {
		return
	}
	is := func(types ...string) bool {
		ok := slices.Contains(types, s.Type)
		if !ok {
			c.fail(where, "has type %s, not %s", types[0], s.Type)
		}
		return ok
	}
	switch v := value.(type) { // null stands for an absent value, or clears one in a patch
	case bool:
		is("boolean")
	case json.Number:
		if is("number", "integer") {
			c.text(where, s, v.String())
		}
	case string:
		if is("string") {
			c.text(where, s, v)
		}
	case []any:
		if is("array") {
			for i, item := range v {
				c.value(fmt.Sprintf("%s[%d]", where, i), s.Items, item)
			}
		}
	case map[string]any:
		if is("object") {
			c.object(where, s, v)
		}
	}
}

func (c *checker) object(where string, s *schema, fields map[string]any) {
	for name := range fields {
		switch {
		case s.Properties[name] != nil:
			c.value(where+"."+name, s.Properties[name], fields[name])
		case s.AdditionalProperties != nil:
			c.value(where+"."+name, s.AdditionalProperties, fields[name])
		default:
			c.fail(where+"."+name, "is unknown")
		}
	}
	for name, property := range s.Properties {
		if fields[name] == nil && slices.Contains(property.Annotations.Required, c.method) {
			c.fail(where+"."+name, "is required")
		}
	}
}

// text checks a scalar as a URL would spell it.
func (c *checker) text(where string, s *schema, text string) {
	switch {
	case s.Type == "boolean" && text != "true" && text != "false":
		c.fail(where, "is %q, not a boolean", text)
	case !hasFormat(s.Format, text):
		c.fail(where, "is %q, not of format %s", text, s.Format)
	case s.Enum != nil && !slices.Contains(s.Enum, text):
		c.fail(where, "is %q, not one of %v", text, s.Enum)
	case s.Pattern != "" && !c.matches(s.Pattern, text):
		c.fail(where, "is %q, which does not match %s", text, s.Pattern)
	case less(text, s.Minimum) || less(s.Maximum, text):
		c.fail(where, "is %s, which is out of range", text)
	}
}

func hasFormat(format, text string) bool {
	var err error
	switch format {
	case "int32":
		_, err = strconv.ParseInt(text, 10, 32)
	case "int64":
		_, err = strconv.ParseInt(text, 10, 64)
	case "uint32":
		_, err = strconv.ParseUint(text, 10, 32)
	case "uint64":
		_, err = strconv.ParseUint(text, 10, 64)
	case "float", "double":
		_, err = strconv.ParseFloat(text, 64)
	case "google-datetime":
		_, err = time.Parse(time.RFC3339, text)
	case "byte":
		// Google takes either alphabet, padded or not.
		_, err = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(text, "=")))
	}
	return err == nil
}

// less is false unless both are numbers.
func less(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x < y
}
