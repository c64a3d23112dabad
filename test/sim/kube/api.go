package kube

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type typeMeta struct {
	Kind       string `json:"kind"`
	APIVersion string `json:"apiVersion"`
}

func core(kind string) typeMeta { return typeMeta{kind, "v1"} }

// resource is an entry of discovery, with the means to list it.
type resource struct {
	Name       string   `json:"name"`
	Singular   string   `json:"singularName"`
	Kind       string   `json:"kind"`
	Namespaced bool     `json:"namespaced"`
	ShortNames []string `json:"shortNames"`
	Verbs      []string `json:"verbs"`

	columns []string
	list    func() []object
}

func (s *Server) resources() []resource {
	read := []string{"get", "list"}
	return []resource{
		{"namespaces", "namespace", "Namespace", false, []string{"ns"}, read, []string{"Name", "Status", "Age"}, s.namespaces},
		{"nodes", "node", "Node", false, []string{"no"}, read, []string{"Name", "Status", "Roles", "Age", "Version"}, s.nodes},
		{"pods", "pod", "Pod", true, []string{"po"}, read, []string{"Name", "Ready", "Status", "Restarts", "Age"}, s.pods},
	}
}

func handleDiscovery(mux *http.ServeMux, resources []resource) {
	fixed := func(path string, body any) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, body) })
	}
	fixed("/api", struct {
		typeMeta
		Versions []string `json:"versions"`
	}{core("APIVersions"), []string{"v1"}})
	fixed("/apis", struct {
		typeMeta
		Groups [0]struct{} `json:"groups"`
	}{typeMeta: core("APIGroupList")})
	fixed("/api/v1", struct {
		typeMeta
		GroupVersion string     `json:"groupVersion"`
		Resources    []resource `json:"resources"`
	}{core("APIResourceList"), "v1", resources})
}

func (s *Server) serveObjects(w http.ResponseWriter, r *http.Request) {
	resources := s.resources()
	i := slices.IndexFunc(resources, func(res resource) bool { return res.Name == r.PathValue("resource") })
	if i < 0 {
		notSimulated(w)
		return
	}
	res, namespace, name := resources[i], r.PathValue("namespace"), r.PathValue("name")
	objects := slices.DeleteFunc(res.list(), func(o object) bool {
		return namespace != "" && o.Metadata.Namespace != namespace || name != "" && o.Metadata.Name != name
	})
	switch query := r.URL.Query(); {
	case query.Get("labelSelector") != "" || query.Get("fieldSelector") != "":
		refuse(w, http.StatusBadRequest, "this API is simulated, and has no selectors")
	case name != "" && len(objects) == 0:
		refuse(w, http.StatusNotFound, fmt.Sprintf("%s %q not found", res.Name, name))
	case strings.Contains(r.Header.Get("Accept"), "as=Table"):
		send(w, http.StatusOK, tableOf(res, objects))
	case name != "":
		send(w, http.StatusOK, objects[0])
	default:
		send(w, http.StatusOK, struct {
			typeMeta
			Items []object `json:"items"`
		}{core(res.Kind + "List"), objects})
	}
}

// table is the form in which kubectl asks for what it prints.
type table struct {
	typeMeta
	Columns []column `json:"columnDefinitions"`
	Rows    []row    `json:"rows"`
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type row struct {
	Cells  []string `json:"cells"`
	Object object   `json:"object"`
}

func tableOf(res resource, objects []object) table {
	t := table{typeMeta: typeMeta{"Table", "meta.k8s.io/v1"}}
	for _, name := range res.columns {
		t.Columns = append(t.Columns, column{name, "string"})
	}
	for _, o := range objects {
		t.Rows = append(t.Rows, row{o.cells, o})
	}
	return t
}
