package installconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	one, two := publicKey(1)+" a@home", publicKey(2)
	keys := "sshKey: |\n  " + one + "\n  " + two + "\n"
	clean := minimal + keys + `ocpVersion: "4.20"
manageDNS: false
access:
  admin: [203.0.113.7/32, 10.0.0.0/8]
  apps: [203.0.113.7/32, 10.0.0.0/8]
  extraPorts: [8080/tcp]
platform:
  aws:
    region: eu-west-1
`
	change := func(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(change("\n", "\r\n"))
	const sources, quotedSecret = "[203.0.113.7/32, 10.0.0.0/8]", "'" + pullSecret + "'"

	for name, text := range map[string]string{
		"CRLF":                 change("\n", "\r\n"),
		"BOM":                  "\uFEFF" + clean,
		"UTF-16":               utf16,
		"document markers":     "---\n" + clean + "---\n# nothing\n",
		"key case":             change("baseDomain", "basedomain", "rhsm", "RHSM", "  aws:", "  AWS:"),
		"value case":           change(": aws", ": AWS", "edge", "Edge", "example.com", "Example.COM", "eu-west", "EU-West"),
		"unquoted version":     change(`"4.20"`, "4.20"),
		"version with v":       change(`"4.20"`, "v4.20"),
		"no":                   change("false", "No"),
		"trailing dot":         change("example.com", "example.com."),
		"unquoted JSON":        change(quotedSecret, pullSecret),
		"JSON in a block":      change(quotedSecret, "|\n  "+strings.ReplaceAll(pullSecret, "{", "{\n    ")),
		"password in a block":  change(password, "|\n    "+password),
		"comments":             change(password, password+"   # mine", "alice", "alice # me"),
		"bare address":         change("/32", ""),
		"sources in a scalar":  change(sources, "203.0.113.7, 10.0.0.0/8 10.0.0.0/8"),
		"ports already open":   change("8080/tcp", "80, 8080, 443/TCP"),
		"alias":                change("admin: ", "admin: &us ", "apps: "+sources, "apps: *us"),
		"merge":                "x-base: &base {region: eu-west-1}\n" + change("region: eu-west-1", "<<: *base"),
		"merge overridden":     change("region: eu-west-1", "<<: [{region: us-east-1}]\n    region: eu-west-1"),
		"keys in a list":       change(keys, fmt.Sprintf("sshKey:\n- %s\n- %s\n- %s again\n", one, two, two)),
		"keys folded":          change("sshKey: |", "sshKey: >"),
		"keys with a comment":  change("sshKey: |\n", "sshKey: |\n  # mine\n\n", " a@home", "   a@home  "),
		"empty optional parts": clean + "node:\ntags:\nsshPrivateKeyPath: ''\n",
	} {
		t.Run(name, func(t *testing.T) {
			want := load(t, clean)
			equal(t, want.SSHKeys, []string{one, two})
			equal(t, load(t, text), want)
		})
	}
}

func TestValuesKeepTheirSpelling(t *testing.T) {
	c := load(t, minimal+"sshKey: 'from=\"10.0.0.0/8\",no-pty "+publicKey(1)+"'\ntags: {Cost: 1.50, cost: 007, flag: yes, empty: }\naccess: {extraPorts: [5353/udp, 30000-32767]}\n")
	equal(t, c.SSHKeys, []string{`from="10.0.0.0/8",no-pty ` + publicKey(1)})
	equal(t, c.Tags, map[string]string{"Cost": "1.50", "cost": "007", "flag": "yes", "empty": ""})
	equal(t, c.Access.ExtraPorts, []installconfig.PortRange{{From: 5353, To: 5353, Protocol: "udp"}, {From: 30000, To: 32767, Protocol: "tcp"}})
}

func TestMalformedFiles(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for _, c := range []struct{ text, want string }{
		{"# nothing\n", "holds no settings"},
		{"- a\n", ":1: the file is not made of"},
		{minimal + "#" + strings.Repeat("x", installconfig.MaxSize), "larger than 1 MiB"},
		{minimal + "x: " + strings.Repeat("[", 40) + strings.Repeat("]", 40), ":9: values are nested more than 32"},
		{minimal + "x: " + strings.Repeat("[", 20000), "nested more than 32"},
		{minimal + "x: &x [*x]", "nested more than 32"},
		{bomb, "aliases expanded"},
		{"a: &a " + strings.Repeat("x", 400_000) + "\nsshKey: [*a, *a]", "aliases expanded"},
		{minimal + "---\n" + minimal, ":9: a second YAML document"},
		{minimal + "BaseDomain: example.org\n", ":9: baseDomain: the key is already on line 3"},
		{minimal + "tags:\n  a: b\n  a: c\n", ":11: tags: the key is already on line 10"},
		{edit("  username", "\tusername"), ":7: the line is indented with a tab"},
		{edit("  name", "\u00a0\u00a0name"), ":2: the line has a non-breaking"},
		{edit("baseDomain: ", "baseDomain:\u00a0"), ":3: the line has a non-breaking"},
		{"```yaml\n" + minimal + "```\n", ":1: a Markdown code fence"},
		{edit("alice", "jos\xe9"), ":7: the file is not UTF-8"},
		{edit("baseDomain: ", "baseDomain:"), ":3: the line is not `key: value`"},
		{edit("  password", "    password"), ":8: YAML expects no key here"},
		{edit("example.com", "'example.com"), "after this line"},
		{minimal + "node: {<<: 3}\n", ":9: node: << can merge only"},
		{edit("  name: edge", "  name:edge"), ":1: metadata: this is a section"},
		{edit("example.com", "[example.com]"), ":3: baseDomain: a list or a section"},
		{edit("example.com", "!Ref domain"), ":3: baseDomain: the value starts with !"},
	} {
		t.Run(c.want, func(t *testing.T) { refused(t, c.text, c.want) })
	}
}
