// Package data embeds the files that the installer ships. Other packages parse them.
package data

import "embed"

// FS holds the version table, the failure signatures, the OS profiles and the node's scripts.
//
//go:embed *.yaml node profiles
var FS embed.FS
