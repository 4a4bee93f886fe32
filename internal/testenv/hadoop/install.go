package hadoop

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var (
	//go:embed pom.xml
	pom []byte
	//go:embed log4j.properties
	logSettings []byte
)

// Install finds Hadoop's jars in the user's cache folder, or downloads them
// with Maven. Several processes may call it at once.
func Install(ctx context.Context) (Hadoop, error) { return install(ctx, Version, "!daemons") }

// InstallDaemons is Install for a whole release. Its commands read the settings in confDir.
func InstallDaemons(ctx context.Context, version, confDir string) (Hadoop, error) {
	h, err := install(ctx, version, "daemons")
	h.confDir = confDir
	return h, err
}

func install(ctx context.Context, version, profile string) (Hadoop, error) {
	java, err := exec.LookPath("java")
	if err != nil {
		return Hadoop{}, fmt.Errorf("install Java 17 or newer to run Hadoop: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Hadoop{}, fmt.Errorf("find a folder for Hadoop's jars: %w", err)
	}
	// The name covers all that picks the jars, so a folder from before a change is never used.
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", profile, jobsVersion, pom))
	jarDir := filepath.Join(cache, "rackfold-hadoop", fmt.Sprintf("%s-%x", version, hash[:8]))
	h := Hadoop{java: java, jarDir: jarDir, confDir: jarDir + "-conf"}

	if err := ensureDir(h.jarDir, func(dir string) error { return downloadJars(ctx, dir, version, profile) }); err != nil {
		return Hadoop{}, err
	}
	for _, jar := range []string{examplesJar, streamingJar} {
		if _, err := os.Stat(filepath.Join(h.jarDir, jar)); err != nil {
			return Hadoop{}, fmt.Errorf("delete %s to have Hadoop downloaded again: %w", h.jarDir, err)
		}
	}
	if err := ensureDir(h.confDir, writeConf); err != nil {
		return Hadoop{}, fmt.Errorf("write Hadoop's settings: %w", err)
	}
	return h, nil
}

// ensureDir creates dir with fill unless it exists. It appears whole or not at all.
func ensureDir(dir string, fill func(dir string) error) (err error) {
	if exists(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(draft)) }()
	if err := fill(draft); err != nil {
		return err
	}
	// Losing the race to another process is as good as winning it.
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func downloadJars(ctx context.Context, dir, version, profile string) error {
	pomPath := filepath.Join(dir, "pom.xml")
	if err := os.WriteFile(pomPath, pom, 0o600); err != nil {
		return err
	}
	out, err := exec.CommandContext(ctx, "mvn", "--quiet", "--batch-mode", "--file", pomPath,
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+dir,
		"--activate-profiles", profile, "-Dhadoop.version="+version, "-Djobs.version="+jobsVersion).CombinedOutput()
	if err != nil {
		return fmt.Errorf("download Hadoop %s (install Maven, and let it reach its repository): %w\n%s", version, err, out)
	}
	return nil
}

func writeConf(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "log4j.properties"), logSettings, 0o600),
		// Hadoop's tools want this file on the class path, even with nothing in it.
		os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte("<configuration/>\n"), 0o600),
	)
}
