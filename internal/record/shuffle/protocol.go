// Package shuffle brings each reducer its partition of every map's output, in input order.
//
// It speaks the HTTP protocol of Hadoop's ShuffleHandler, and keeps files where that looks for them.
package shuffle

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Hadoop's protocol fixes the MAC, which SHA-1's collisions do not weaken.
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/run"
)

// MapOutput tells a reducer where a finished map's output is.
type MapOutput struct {
	Attempt ids.Attempt
	Order   int    // of its split
	Root    string // the scratch folder that holds it, on its host
	Address string // of the server that has it, or empty if it is to be read in place
	// Size is that of the whole file, and LargestBlock the most memory that one of its blocks takes.
	Size, LargestBlock int64
	// Dropped is set for a map that failed for good, and so has no records.
	Dropped bool
}

// OutputPath is the data file of a map attempt under a scratch folder.
func OutputPath(root string, attempt ids.Attempt) string {
	return filepath.Join(root, "output", attempt.String(), "file.out")
}

const indexSuffix = ".index"

// WriteIndex puts a map output's index beside it, and returns the index's size.
func WriteIndex(file run.File) (int64, error) {
	index := file.Index.Encode()
	return int64(len(index)), os.WriteFile(file.Path+indexSuffix, index, 0o640)
}

func locate(root string, attempt ids.Attempt, partition int) (run.Segment, error) {
	path := OutputPath(root, attempt)
	index, err := os.ReadFile(path + indexSuffix)
	if err != nil {
		return run.Segment{}, err
	}
	extent, err := run.Locate(index, partition)
	if err != nil {
		return run.Segment{}, fmt.Errorf("%s: %w", path+indexSuffix, err)
	}
	return run.Segment{Path: path, Extent: extent}, nil
}

// LostError means that a map's output is missing or corrupt, so the map must run again.
type LostError struct {
	Map ids.Attempt
	Err error
}

func (e *LostError) Error() string { return fmt.Sprintf("the output of %s is lost: %v", e.Map, e.Err) }
func (e *LostError) Unwrap() error { return e.Err }

const (
	requestPath     = "/mapOutput"
	urlHashHeader   = "UrlHash"
	replyHashHeader = "ReplyHash"
	// ShuffleHandler refuses a request of over about 3,500 bytes.
	maxMapsPerRequest = 20
)

func setVersion(header http.Header) {
	header.Set("name", "mapreduce")
	header.Set("version", "1.0.0")
}

func sign(secret []byte, text string) string {
	mac := hmac.New(sha1.New, secret)
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func signedBy(secret []byte, text, signature string) bool {
	return hmac.Equal([]byte(sign(secret, text)), []byte(signature))
}
