package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"text/tabwriter"

	"cluster-install.io/microshift-installer/test/sim"
	"cluster-install.io/microshift-installer/test/sim/kubeclient"
)

func printTable(title string, rows [][]string) {
	fmt.Printf("\n%s\n", title)
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	w.Flush()
}

func showResources(resources []sim.Resource) {
	rows := [][]string{{"TYPE", "ID OR PLACE", "NAME"}}
	for _, r := range resources {
		switch {
		case r.Record != nil:
			rows = append(rows, []string{r.Type, r.Record.Type, r.Record.Name})
		case strings.HasPrefix(r.Type, "google_"):
			rows = append(rows, []string{r.Type, cmp.Or(r.Region, "global"), path.Base(r.ID)})
		default:
			rows = append(rows, []string{r.Type, r.ID, cmp.Or(r.Tags["Name"], "-")})
		}
	}
	printTable("In the simulated account:", rows)
}

func showCluster(ctx context.Context, kubeconfig string) error {
	content, err := os.ReadFile(kubeconfig)
	if err != nil {
		return err
	}
	client, err := kubeclient.New(content, "")
	if err != nil {
		return err
	}
	for _, resource := range []string{"nodes", "pods"} {
		rows, err := list(ctx, client, resource)
		if err != nil {
			return err
		}
		printTable("The simulated "+resource+", read through auth/kubeconfig:", rows)
	}
	return nil
}

// list asks for the table that kubectl would print.
func list(ctx context.Context, client *kubeclient.Client, resource string) ([][]string, error) {
	code, body, err := client.Get(ctx, "/api/v1/"+resource, "application/json;as=Table;v=v1;g=meta.k8s.io")
	if err != nil {
		return nil, err
	}
	if code != http.StatusOK {
		return nil, fmt.Errorf("listing %s: HTTP %d: %s", resource, code, body)
	}
	var table struct {
		ColumnDefinitions []struct{ Name string }
		Rows              []struct{ Cells []string }
	}
	if err := json.Unmarshal(body, &table); err != nil {
		return nil, err
	}
	rows := [][]string{nil}
	for _, column := range table.ColumnDefinitions {
		rows[0] = append(rows[0], strings.ToUpper(column.Name))
	}
	for _, row := range table.Rows {
		rows = append(rows, row.Cells)
	}
	return rows, nil
}
