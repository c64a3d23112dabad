package sim

import (
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Env returns the variables that point a process at this simulator. Appended to
// an environment, they override whatever in it could lead to a real account.
func (s *Sim) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.Endpoint(),
		"AWS_ACCESS_KEY_ID=" + AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + SecretKey,
		"AWS_REGION=" + Region,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"ALL_PROXY=" + s.ProxyURL(),
		"AWS_PROFILE=", "AWS_DEFAULT_PROFILE=", "AWS_SESSION_TOKEN=",
		"AWS_ENDPOINT_URL_EC2=", "AWS_ENDPOINT_URL_ROUTE_53=", "AWS_ENDPOINT_URL_STS=",
		"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=", "AWS_USE_FIPS_ENDPOINT=", "AWS_USE_DUALSTACK_ENDPOINT=",
		"all_proxy=", "NO_PROXY=", "no_proxy=",
	}
}

const installConfig = `apiVersion: v1
metadata:
  name: %s
baseDomain: %s
cloudProvider: aws
ocpVersion: "4.22"
pullSecret: '%s'
sshKey: %s
rhsm:
  username: %s
  password: %s
access:
  admin: [%s/32]
platform:
  aws:
    region: %s
`

// WriteInstallConfig writes into dir an install-config.yaml that works on a simulator with default options.
// The private half of its SSH key is thrown away.
func WriteInstallConfig(dir, name string) error {
	public, _, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		return err
	}
	line := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
	config := fmt.Appendf(nil, installConfig, name, Zone, PullSecret, line, RHSMUsername, RHSMPassword, DefaultClientAddress, Region)
	return os.WriteFile(filepath.Join(dir, "install-config.yaml"), config, 0o600)
}
