// Package filter reads the filter of a Compute listing: regular expressions with eq and ne, or AIP-160.
package filter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var comparisonStart = regexp.MustCompile(`^([A-Za-z][\w.-]*)(?:\s+(eq|ne)\s+|\s*(!=|<=|>=|[=<>:])\s*)`)

// Filter selects resources.
type Filter struct {
	// Fields are those that it reads, each once.
	Fields []string
	// Regexp tells which of the two syntaxes it has.
	Regexp bool
	test   predicate
}

type predicate func(resource any) bool

type parser struct {
	Filter
	rest string
	// aip is set by anything that regular expressions do not allow.
	aip   bool
	depth int
}

// Parse reads a filter. An empty one selects everything.
func Parse(text string) (Filter, error) {
	p := &parser{rest: text}
	var err error
	switch p.test, err = p.all(); {
	case err != nil:
	case p.rest != "":
		err = fmt.Errorf("unexpected %q", p.rest)
	case p.aip && p.Regexp:
		err = errors.New("the two types of expression cannot be mixed")
	}
	return p.Filter, err
}

func (p *parser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

// all reads a conjunction. In AIP-160, OR binds more tightly than AND.
func (p *parser) all() (predicate, error) {
	var groups [][]predicate
	for p.rest = strings.TrimSpace(p.rest); p.rest != "" && p.rest[0] != ')'; p.rest = strings.TrimSpace(p.rest) {
		or := len(groups) > 0 && p.take("OR ")
		if or || len(groups) > 0 && p.take("AND ") {
			p.aip = true
		}
		term, err := p.term()
		if err != nil {
			return nil, err
		}
		if !or {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], term)
	}
	return func(resource any) bool {
		return !slices.ContainsFunc(groups, func(group []predicate) bool {
			return !slices.ContainsFunc(group, func(term predicate) bool { return term(resource) })
		})
	}, nil
}

func (p *parser) term() (predicate, error) {
	if !p.take("(") {
		return p.comparison()
	}
	p.depth++
	inner, err := p.all()
	p.depth--
	if err == nil && !p.take(")") {
		err = errors.New("a parenthesis is not closed")
	}
	return inner, err
}

func (p *parser) comparison() (predicate, error) {
	m := comparisonStart.FindStringSubmatch(p.rest)
	if m == nil {
		return nil, fmt.Errorf("no comparison at %q", p.rest)
	}
	field, isRegexp := m[1], m[2] != ""
	p.rest, p.Regexp, p.aip = p.rest[len(m[0]):], p.Regexp || isRegexp, p.aip || !isRegexp
	if !slices.Contains(p.Fields, field) {
		p.Fields = append(p.Fields, field)
	}
	literal, err := p.literal(isRegexp)
	if err != nil {
		return nil, err
	}
	if isRegexp && p.depth == 0 && strings.TrimSpace(p.rest) != "" {
		return nil, errors.New("several regular expressions need parentheses")
	}
	return compare(field, m[2]+m[3], literal)
}

// literal keeps backslashes, which belong to the regular expression. Without quotes one may hold spaces.
func (p *parser) literal(isRegexp bool) (string, error) {
	text := p.rest
	if text == "" {
		return "", errors.New("a value is missing")
	}
	quoted, open := text[0] == '"' || text[0] == '\'', 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quoted:
			if i > 0 && c == text[0] {
				p.rest = text[i+1:]
				return text[1:i], nil
			}
		case c == '(':
			open++
		case c == ')' && open > 0:
			open--
		case c == ')' || c == ' ' && !isRegexp:
			p.rest = text[i:]
			return text[:i], nil
		}
	}
	if quoted {
		return "", errors.New("a quote is not closed")
	}
	p.rest = ""
	return text, nil
}
