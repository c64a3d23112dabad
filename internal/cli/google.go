package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"cluster-install.io/microshift-installer/internal/gcpkey"
	"cluster-install.io/microshift-installer/pkg/installer"
)

const envGoogleKey = "GOOGLE_APPLICATION_CREDENTIALS"

func googleAccess(_ context.Context, keyFile string) (installer.GCPAccess, error) {
	access := installer.GCPAccess{
		ComputeEndpoint: os.Getenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE"), DNSEndpoint: os.Getenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_DNS"),
	}
	opts := &credentials.DetectOptions{Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"}}
	source := "platform.gcp.credentialsPath"
	if keyFile == "" {
		source = envGoogleKey
	}
	var err error
	switch keyFile = cmp.Or(keyFile, os.Getenv(envGoogleKey)); {
	case strings.ContainsAny(keyFile, "{\n"):
		// Paths get printed.
		err = fmt.Errorf("%s holds the key itself; save that in a file, and give the file's path", source)
	case keyFile != "":
		if access.Credentials, err = readGoogleKey(keyFile, opts); err != nil {
			err = fmt.Errorf("%s names %s: %w", source, keyFile, err)
		}
	default:
		if access.Credentials, err = credentials.DetectDefault(opts); err != nil {
			err = fmt.Errorf("there are no usable Google Cloud credentials (%w); run `gcloud auth application-default login`, or set platform.gcp.credentialsPath or %s",
				err, envGoogleKey)
		}
	}
	return access, err
}

func readGoogleKey(path string, opts *credentials.DetectOptions) (*auth.Credentials, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; correct the path", errors.Unwrap(err))
	}
	defer file.Close()
	key, err := gcpkey.Read(file)
	if err != nil {
		return nil, err
	}
	return credentials.NewCredentialsFromJSON(credentials.CredType(key.Type), key.JSON, opts)
}
