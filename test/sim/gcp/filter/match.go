package filter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Matches reports whether the filter selects a resource.
func (f Filter) Matches(resource json.RawMessage) bool {
	var decoded any
	return json.Unmarshal(resource, &decoded) == nil && f.test(decoded)
}

func compare(field, operator, literal string) (predicate, error) {
	var holds func(value string) bool
	switch operator {
	case "eq", "ne":
		whole, err := regexp.Compile("^(?:" + literal + ")$")
		if err != nil {
			return nil, err
		}
		holds = whole.MatchString
	case "=", "!=":
		holds = func(value string) bool { return value == literal }
	case ":":
		holds = func(value string) bool { return literal == "*" || value == literal }
	default:
		holds = func(value string) bool { return strings.Contains(operator, order(value, literal)) }
	}
	negated := operator == "ne" || operator == "!="
	return func(resource any) bool {
		return slices.ContainsFunc(valuesAt(resource, strings.Split(field, ".")), holds) != negated
	}, nil
}

// order returns <, = or >.
func order(a, b string) string {
	sign := cmp.Compare(a, b)
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX == nil && errY == nil {
		sign = cmp.Compare(x, y)
	}
	return string("<=>"[sign+1])
}

func valuesAt(value any, path []string) []string {
	switch v := value.(type) {
	case nil:
		return nil
	case []any:
		var all []string
		for _, item := range v {
			all = append(all, valuesAt(item, path)...)
		}
		return all
	case map[string]any:
		if len(path) > 0 {
			return valuesAt(v[path[0]], path[1:])
		}
	}
	return []string{fmt.Sprint(value)}
}
