package installconfig

import (
	"net/netip"
	"reflect"
	"slices"
	"strings"
)

// field is one key of the config. The list is derived from Config's tags, so that a new field is
// decoded, suggested and remembered without being named anywhere else.
type field struct {
	path string
	// target points into a Config. It is nil for a section.
	target any
}

func (f field) isSection() bool { return f.target == nil }

func fieldsOf(c *Config) []field { return appendFields(nil, "", reflect.ValueOf(c).Elem()) }

func appendFields(fields []field, section string, v reflect.Value) []field {
	for i := range v.NumField() {
		key := v.Type().Field(i).Tag.Get("yaml")
		if key == "" {
			continue
		}
		path, value := join(section, key), v.Field(i)
		if value.Kind() == reflect.Struct && value.Type() != reflect.TypeFor[netip.Prefix]() {
			fields = appendFields(append(fields, field{path: path}), path, value)
		} else {
			fields = append(fields, field{path, value.Addr().Interface()})
		}
	}
	return fields
}

// field looks a path up in any letter case. The result's path is empty if there is no such field.
func (l *loader) field(path string) field {
	if i := slices.IndexFunc(l.fields, func(f field) bool { return strings.EqualFold(f.path, path) }); i >= 0 {
		return l.fields[i]
	}
	return field{}
}

// keysOf lists the keys that a section takes.
func (l *loader) keysOf(section string) []string {
	var keys []string
	for _, f := range l.fields {
		if parentOf(f.path) == section {
			keys = append(keys, keyOf(f.path))
		}
	}
	return keys
}

func join(section, key string) string {
	if section == "" {
		return key
	}
	return section + "." + key
}

func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

func keyOf(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }
