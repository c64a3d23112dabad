package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/pkg/installer"
)

const envWindow = "MICROSHIFT_INSTALLER_CONSISTENCY_WINDOW"

// world hands the installer this process's credentials and network.
func world() (installer.World, error) {
	w := installer.World{
		AWS: func(ctx context.Context, region string) (aws.Config, error) {
			return config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithLogger(logging.Nop{}))
		},
		GCP:      googleAccess,
		Dialer:   &net.Dialer{},
		AllProxy: cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy")),
		NoProxy:  cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")),
	}
	if text := os.Getenv(envWindow); text != "" {
		var err error
		if w.ConsistencyWindow, err = time.ParseDuration(text); err != nil || w.ConsistencyWindow <= 0 {
			return w, fail.As(fail.Usage, fmt.Errorf("%s is %q; set it to a duration such as 30s, or unset it", envWindow, text))
		}
	}
	return w, nil
}
