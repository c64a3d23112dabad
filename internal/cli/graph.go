package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cluster-install.io/microshift-installer/internal/fail"
	"cluster-install.io/microshift-installer/pkg/asset"
	"cluster-install.io/microshift-installer/pkg/installer"
)

func (a *app) graphCommand() *cobra.Command {
	var format, provider, file string
	command := a.action("graph", "Draw the graph of assets", func(ctx context.Context) error {
		draw, known := map[string]func(*asset.Graph) string{"dot": (*asset.Graph).DOT, "mermaid": (*asset.Graph).Mermaid}[format]
		if !known {
			return fail.As(fail.Usage, fmt.Errorf("--format is dot or mermaid, not %q", format))
		}
		graph, err := installer.Graph(ctx, provider)
		if err != nil {
			return fail.As(fail.Usage, fmt.Errorf("--provider: there is no graph for %q", provider))
		}
		if file != "" {
			return os.WriteFile(file, []byte(draw(graph)), 0o666)
		}
		_, err = fmt.Fprint(a.out, draw(graph))
		return err
	})
	command.Flags().StringVar(&format, "format", "dot", "dot (Graphviz) or mermaid")
	command.Flags().StringVar(&provider, "provider", "aws", "whose assets to draw")
	command.Flags().StringVar(&file, "output-file", "", "write here, not to standard output")
	_ = command.RegisterFlagCompletionFunc("format", choices("dot", "mermaid"))
	return command
}
