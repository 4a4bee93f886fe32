package storage

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
)

// Split cuts a resolved path into its scheme and authority, which a local one lacks, and the rest.
func Split(resolved string) (origin, inside string) {
	scheme, rest, isURI := strings.Cut(resolved, "://")
	if !isURI || strings.Contains(scheme, "/") {
		return "", resolved
	}
	authority, inside, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority, "/" + inside
}

// IsLocal reports whether a resolved path is on this machine.
func IsLocal(resolved string) bool {
	origin, _ := Split(resolved)
	return origin == ""
}

// Qualified spells a resolved path as Hadoop does, and so that it resolves to itself.
func Qualified(resolved string) string {
	if IsLocal(resolved) {
		return "file:" + resolved
	}
	return resolved
}

// Join is path.Join, but keeps the two slashes of a URI.
func Join(dir string, names ...string) string {
	origin, inside := Split(dir)
	return origin + path.Join(inside, path.Join(names...))
}

// Dir is path.Dir in the same way.
func Dir(resolved string) string {
	origin, inside := Split(resolved)
	return origin + path.Dir(inside)
}

// Within reports whether a resolved path is a folder, or lies under it.
func Within(resolved, dir string) bool { return strings.HasPrefix(resolved+"/", dir+"/") }

// StagePrefix starts the name of the hidden folder, beside an output, in which it is made.
const StagePrefix = ".rackfold-"

// StagePath hashes the output's name, which may already be as long as a name can be.
func StagePath(dir string) string {
	name := sha256.Sum256([]byte(path.Base(dir)))
	return Join(Dir(dir), fmt.Sprintf("%s%x", StagePrefix, name[:8]))
}
