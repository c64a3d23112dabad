package installconfig_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand"
	"reflect"
	"strings"
	"testing"

	"cluster-install.io/microshift-installer/pkg/asset/installconfig"
)

// awkward is a password made mostly of what YAML and shells treat specially.
type awkward string

func (awkward) Generate(r *rand.Rand, _ int) reflect.Value {
	parts := strings.Split(`' " # ! & * : , [ ] { } | > % @ ~ - ? \ $(id) null 007 1e3 é x`, " ")
	parts = append(parts, " ", " ", "`", "x", "x")
	text := parts[r.Intn(len(parts))]
	for range r.Intn(6) {
		text += parts[r.Intn(len(parts))]
	}
	return reflect.ValueOf(awkward(text))
}

func TestAnyPasswordSurvivesQuotesAndTheEnvironment(t *testing.T) {
	check(t, func(typed awkward) bool {
		want := string(typed)
		if strings.TrimSpace(want) == "" {
			return true
		}
		quoted := load(t, edit(password, "'"+strings.ReplaceAll(want, "'", "''")+"'"))
		exported := load(t, minimal, env(installconfig.EnvPassword, want))
		return string(quoted.RHSM.Password) == want && string(exported.RHSM.Password) == want
	})
}

func TestAnUnquotedPasswordIsNeverChangedSilently(t *testing.T) {
	check(t, func(typed awkward) bool {
		want := strings.TrimSpace(string(typed))
		if strings.IndexAny(want, `'"`) == 0 || strings.Contains(want, "  #") {
			return true // That is quoted, or an aligned comment.
		}
		c, warnings, err := tryLoad(edit(password, want))
		return err != nil || string(c.RHSM.Password) == want || warnings[0].Field == "rhsm.password"
	})
	for _, want := range []string{"007", "1e3", "0x1F", "1_000", "true", "2026-01-02", "a#b", `a"b'c`, "$(reboot)"} {
		equal(t, string(load(t, edit(password, want)).RHSM.Password), want)
	}
}

func TestMistakesAroundSecrets(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{edit(password, password+" #1"), ":8: rhsm.password: YAML cuts"},
		{edit(password, "#"+password), ":8: rhsm.password: YAML cuts"},
		{edit(password, "!"+password), ":8: rhsm.password: the value starts with !"},
		{edit(password, "&"+password+" x"), ":8: rhsm.password: the value starts with &"},
		{edit(password, "*"+password), ":8: a value starts with *"},
		{edit(password, "@"+password), ":8: the value is not valid YAML"},
		{edit(password, "'it's"+password+"'"), ":8: the value is not valid YAML"},
		{edit(password, `"\q`+password+`"`), ":8: a backslash"},
		{edit(password, `"`+password+`\nx"`), "line break"},
		{edit(password, "“"+password+"”"), "curly quotes"},
		{edit(password, "["+password+"]"), "in single quotes if it starts with ["},
		{edit(password, "null"), "reads this value as no value"},
		{edit(password, password+"\n    org:1"), "runs on into the next line"},
		{edit("password: "+password, password+": x"), ":8: rhsm: unknown key"},
		{edit("password: "+password, "password "+password+":"), ":8: rhsm: unknown key"},
		{minimal + password + ": x\n", ":9: unknown key"},
		{edit(password, "other") + password + ":\n", ":9: unknown key"},

		{edit("  password: "+password+"\n", ""), ":6: rhsm.password: a value is required with rhsm.username"},
		{edit("  username: alice\n", "", "password", "activationKey"), "rhsm.org: a value is required"},
		{minimal + "  activationKey: k\n", ":9: rhsm.activationKey: an activation key cannot be combined"},
		{strings.Split(minimal, "rhsm")[0], "rhsm: Red Hat credentials are required"},

		{withPullSecret(""), "a pull secret is required"},
		{withPullSecret(`pullSecret: '{"auths": ...}'`), "placeholder"},
		{withPullSecret(`pullSecret: {"auths": ...}`), "placeholder"},
		{withPullSecret("pullSecret: ~/pull-secret.txt"), "name the file in pullSecretFile"},
		{withPullSecret("pullSecret: " + base64.StdEncoding.EncodeToString([]byte(pullSecret))), "base64 -d"},
		{withPullSecret("pullSecret: " + password), "does not start with {"},
		{withPullSecret("pullSecretFile: p.json"), "files cannot be read"},
		{edit("}}}", "}}"), "cut short"},
		{edit("}}}", "},}}"), "a comma before"},
		{edit(`"`+quayAuth+`"`, quayAuth), "not valid JSON at byte 29"},
		{edit(`"auths"`, `"registries"`), "not of the form"},
		{edit("registry.redhat.io", "docker.io"), ":5: pullSecret: the pull secret has no token for registry.redhat.io;"},
		{edit(quayAuth, ""), "no token for quay.io;"},
		{edit(quayAuth, quayAuth[:8]+"\n  "+quayAuth[8:]), "broken across lines"},
		{minimal + "pullSecretFile: p.json\n", "keep one of the two"},
	} {
		t.Run(c.want, func(t *testing.T) { refused(t, c.text, c.want) })
	}
}

func TestASecretInTheWrongFieldIsNotRepeated(t *testing.T) {
	const misplaced = "Tr0ub4dor&3"
	for _, format := range []string{
		"apiVersion: %s", "ocpVersion: %s", "manageDNS: %s", "sshKey: %s", "node: %s", "tags: %s", "tags: {'aws:%s': x}", "%s: x",
		"node: {user: %s}", "node: {image: %s}", "node: {rootDiskGB: %s}", "access: {admin: %s}", "access: {extraPorts: %s}",
		"network: {vpcCIDR: %s}", "platform: {aws: {region: %s}}", "platform: {aws: {zone: %s}}", "platform: {%s: x}",
		"metadata: {name: %s}", "baseDomain: %s", "cloudProvider: %s", "pullSecretFile: %s", "pullSecret: '{%s'",
	} {
		text := "<<: {cloudProvider: aws}\n" + fmt.Sprintf(format, misplaced)
		got := fmt.Sprint(problems(t, text, file("/none", "")))
		if strings.Contains(strings.ToLower(got), "0ub4") {
			t.Errorf("%s: %s", format, got)
		}
	}
}

func TestPullSecretFile(t *testing.T) {
	relative := withPullSecret("pullSecretFile: p.json")
	saved := "\uFEFF" + strings.ReplaceAll(pullSecret, "{", "{\r\n  ") + "\r\n"
	equal(t, string(load(t, relative, file("/clusters/edge/p.json", saved)).PullSecret), pullSecret)
	equal(t, string(load(t, withPullSecret("pullSecretFile: ~/p.json"), file("/home/alice/p.json", saved)).PullSecret), pullSecret)

	refused(t, relative, "does not exist; check the path; a relative one starts at /clusters/edge", file("/p.json", pullSecret))
	refused(t, relative, "not a file", file("/clusters/edge/p.json/inner", ""))
	refused(t, relative, "larger than 1 MiB", file("/clusters/edge/p.json", pullSecret+strings.Repeat(" ", installconfig.MaxSize)))
	refused(t, withPullSecret("pullSecretFile: '"+pullSecret+"'"), "content of a file", file("/none", ""))
}

func TestEnvironmentOverridesTheFile(t *testing.T) {
	const user, pass, org, key = installconfig.EnvUsername, installconfig.EnvPassword, installconfig.EnvOrg, installconfig.EnvActivationKey
	keyForm := edit("username: alice", "org: 11", "password: "+password, "activationKey: file-key")
	rhsm := func(text string, nameValue ...string) string {
		r := load(t, text, env(nameValue...)).RHSM
		return strings.Join([]string{string(r.Username), string(r.Password), string(r.Org), string(r.ActivationKey)}, "|")
	}
	equal(t, rhsm(edit(password, "!broken"), pass, "new\n", user, ""), "alice|new||")
	equal(t, rhsm(minimal, org, "22", key, "k"), "||22|k")
	equal(t, rhsm(keyForm, key, "k"), "||11|k")
	equal(t, rhsm(keyForm, user, "bob", pass, "p"), "bob|p||")
	equal(t, rhsm(keyForm, user, "bob", pass, "p", org, "22"), "bob|p|22|")
	equal(t, rhsm(minimal+"  org: 11\n", user, "bob", pass, "p"), "bob|p|11|")

	refused(t, keyForm, "rhsm.password: a value is required with "+user, env(user, "bob"))
	refused(t, minimal, key+": rhsm.activationKey: an activation key cannot", env(pass, "p", key, "k"))
	refused(t, minimal, installconfig.EnvPullSecret+": pullSecret: ", env(installconfig.EnvPullSecret, "{"))
	equal(t, string(load(t, withPullSecret("pullSecretFile: absent"), env(installconfig.EnvPullSecret, pullSecret+"\n")).PullSecret), pullSecret)
}

func TestSecretsAreListedAndNeverPrinted(t *testing.T) {
	c := load(t, minimal)
	equal(t, c.Secrets(), []string{pullSecret, quayAuth, redHatAuth, password, "quay-token", "rh-token", "alice"})

	asJSON, _ := json.Marshal(c)
	if printed := fmt.Sprintf("%v %+v %#v %s", c, c, c, asJSON); strings.Contains(printed, password) || strings.Contains(printed, quayAuth) {
		t.Errorf("a secret is printed: %s", printed)
	}
}
