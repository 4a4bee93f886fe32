package fsshell

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/record/seqfile"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/local"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compressed(t *testing.T, codec, text string) string {
	var out bytes.Buffer
	w, err := compress.Named(codec).NewWriter(&out)
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return out.String()
}

func sequenceFile(t *testing.T) string {
	var out bytes.Buffer
	w := seqfile.NewWriter(&out, seqfile.Header{KeyClass: "org.apache.hadoop.io.Text", ValueClass: "org.apache.hadoop.io.IntWritable"}, 0)
	must(t, w.Append([]byte("\x03key"), []byte{0, 0, 0, 7}))
	must(t, w.Close())
	return out.String()
}

// fixedOwners makes listings the same for every user.
type fixedOwners struct{ local.Editor }

func (*fixedOwners) Attributes(string) (storage.Attributes, error) {
	return storage.Attributes{Mode: 0o644, Owner: "ann", Group: "staff", Replication: 1}, nil
}

// play runs a transcript in a new folder, which @ stands for. After each "$ command" come its stdout, its
// stderr behind "! ", and "= status" unless that is 0. An output with no last newline ends in %.
func play(t *testing.T, transcript string) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	for name, content := range map[string]string{
		"d/a": "a\n", "d/b": "bb", "d/_S": "", "d/.a.crc": "sum", "d/sub/c": "ccc\n", "big": strings.Repeat("x", 123456),
		"odd/[x]": "odd\n", "odd/x": "x\n", "z/seq": sequenceFile(t), "z/text": "SEQUEL\n", "z/empty.gz": "", "z/cut.gz": "\x1f\x8b\x08",
		"z/a.gz": compressed(t, "gzip", "gz\n"), "z/bare": compressed(t, "gzip", "bare\n"), "z/a.zst": compressed(t, "zstd", "zst\n"),
	} {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(content), 0o644))
		must(t, os.Chtimes(name, time.Time{}, time.Date(2020, 1, 2, 3, 4, 0, 0, time.Local)))
	}
	must(t, os.Symlink("d", "link"))
	must(t, os.Symlink("d/a", "alias"))
	must(t, os.Symlink("gone", "d/broken"))
	store := &fixedOwners{}
	for _, step := range strings.Split(strings.ReplaceAll(transcript, "@", dir), "$ ")[1:] {
		line, want, _ := strings.Cut(step, "\n")
		var got, stderr strings.Builder
		status := Shell{store, store, strings.NewReader("piped\n"), &got, &stderr}.Run(strings.Fields(line))
		if got.Len() > 0 && !strings.HasSuffix(got.String(), "\n") {
			got.WriteString("%\n")
		}
		for message := range strings.Lines(stderr.String()) {
			if got.WriteString("! " + message); status == statusUsage {
				break
			}
		}
		if status != 0 {
			got.WriteString("= " + strconv.Itoa(status) + "\n")
		}
		if want = strings.ReplaceAll(want, "‘", "`"); got.String() != want {
			t.Errorf("%s gave\n%swant\n%s", line, &got, want)
		}
	}
}

func TestListing(t *testing.T) {
	play(t, `
$ -ls d/sub/ ./big
Found 1 items
-rw-r--r--   1 ann staff          4 2020-01-02 03:04 d/sub/c
-rw-r--r--   1 ann staff     123456 2020-01-02 03:04 big
$ -ls -h -R file:@/d/sub big
-rw-r--r--   1 ann staff          4 2020-01-02 03:04 file://@/d/sub/c
-rw-r--r--   1 ann staff    120.6 K 2020-01-02 03:04 big
$ -ls -C -R d
d/_S
d/a
d/b
d/sub
d/sub/c
$ -ls -C -d -R d .
d
.
$ -ls nope d/x* big/x
! ls: ‘d/x*': No such file or directory
! ls: ‘nope': No such file or directory
! ls: ‘big/x': No such file or directory
= 1
$ -du d
0  0  d/_S
2  2  d/a
2  2  d/b
4  4  d/sub
$ -du -s -h big d
120.6 K  120.6 K  big
8        8        d
`)
}

func TestGlobs(t *testing.T) {
	play(t, `
$ -ls -C -d d/** file://@/d/{b,sub/c,b,no} [d]/? b*/x* odd/[x] odd/\[*
d/_S
d/a
d/b
d/sub
file://@/d/b
file://@/d/sub/c
d/a
d/b
odd/[x]
odd/[x]
! ls: ‘b*/x*': No such file or directory
= 1
$ -ls d/[
! ls: Illegal file pattern: ‘d/['
= 1
`)
}

func TestPrinting(t *testing.T) {
	play(t, `
$ -cat d/a nope d d/b
a
bb%
! cat: ‘nope': No such file or directory
! cat: ‘d': Is a directory
= 1
$ -text z/*
gz
zst
bare
key	7
SEQUEL
! text: ‘z/cut.gz': unexpected EOF
= 1
`)
}

func TestCopying(t *testing.T) {
	play(t, `
$ -put d/a p
$ -copyFromLocal d/b p
! copyFromLocal: ‘p': File exists
= 1
$ -put -f - file://@/p
$ -put -f d/a alias
$ -get p d/a -
piped
a
$ -get d/[ab] p
! get: ‘p': Is not a directory
= 1
$ -get d/[ab] new
! get: ‘new': No such file or directory
= 1
$ -put d/a new/
! put: ‘new/': No such file or directory: ‘file:@/new'
= 1
$ -put d link/sub
! put: ‘d' to ‘link/sub/d': is a subdirectory of itself
= 1
$ -put d/sub new
$ -put d/sub new
$ -copyToLocal d/sub new
! copyToLocal: ‘new/sub/c': File exists
= 1
$ -get d/b
$ -cat new/c new/sub/c b
ccc
ccc
bb%
$ -put -f d/b d/a
$ -test -e d/.a.crc
= 1
`)
}

func TestMerging(t *testing.T) {
	play(t, `
$ -getmerge -nl d -

a

bb
$ -getmerge -nl -skip-empty-file d/_S d/b new/all
$ -getmerge d d/all
$ -getmerge d d/all
$ -getmerge d nope d/all
! getmerge: ‘nope': No such file or directory
= 1
$ -cat new/all d/all
bb
a
bb%
`)
}

func TestMakingAndRemoving(t *testing.T) {
	play(t, `
$ -mkdir d big x/y big/x new
! mkdir: ‘d': File exists
! mkdir: ‘big': Is not a directory
! mkdir: ‘file:@/x': No such file or directory
! mkdir: Parent path is not a directory: file:@/big
= 1
$ -mkdir -p d x/y
$ -touchz big d no/t x/y/t d/_S
! touchz: ‘big': Not a zero-length file
! touchz: ‘d': Is a directory
! touchz: ‘no/t': No such file or directory: ‘file:@/no/t'
= 1
$ -test -z x/y/t
$ -test -s x/y/t
= 1
$ -test -d new
$ -test -f d/*
= 1
$ -rm d nope d/a
Deleted d/a
! rm: ‘d': Is a directory
! rm: ‘nope': No such file or directory
= 1
$ -rm -R -f -skipTrash nope no* link/ x
Deleted link
Deleted x
$ -test -f d/b
$ -test -e x
= 1
$ -test -e d/.a.crc
= 1
`)
}

func TestCommandLines(t *testing.T) {
	play(t, `
$ -D a=b -Dc=d -fs file:/// -jt local -test -e -- d
$ -ls -z
! -ls: Illegal option -z
= 255
$ -cat
! -cat: Not enough arguments: expected 1 but got 0
= 255
$ -test -e -d d
! -test: Only one test flag is allowed
= 255
$ -bogus
! -bogus: Unknown command
= 255
`)
}

// noRemoval fails the test where a file would go.
type noRemoval struct {
	local.Editor
	t *testing.T
}

func (n *noRemoval) Remove(path string) error {
	n.t.Errorf("asked to remove %s", path)
	return fs.ErrPermission
}

func TestRemovingIsRefused(t *testing.T) {
	for want, args := range map[int][]string{
		statusFailed: {"-rm", "-r", "/", ""},
		statusUsage:  {"-fs", "other:///", "-rm", "-r", t.TempDir()},
	} {
		if got := (Shell{Store: &noRemoval{t: t}, Out: io.Discard, Err: io.Discard}).Run(args); got != want {
			t.Errorf("%q: got status %d, want %d", args, got, want)
		}
	}
}

func TestHumanSize(t *testing.T) {
	for size, want := range map[int64]string{1023: "1023", 1024: "1 K", 1280: "1.3 K", 1<<20 - 1: "1.0 M", 3 << 30: "3 G", 1<<63 - 1: "8.0 E"} {
		if got := humanSize(size); got != want {
			t.Errorf("%d: got %q, want %q", size, got, want)
		}
	}
}
