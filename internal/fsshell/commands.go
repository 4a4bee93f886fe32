package fsshell

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

type command struct {
	name, usage string
	flags       string // between spaces
	least, most int    // arguments
	run         func(*call) error
}

const many = math.MaxInt

var commands = []command{
	{"-cat", "<src> ...", "", 1, many, (*call).cat},
	{"-copyFromLocal", "[-f] <localsrc> ... <dst>", "-f", 1, many, (*call).put},
	{"-copyToLocal", "[-f] <src> ... <localdst>", "-f", 1, many, (*call).get},
	{"-du", "[-s] [-h] <path> ...", "-s -h", 0, many, (*call).du},
	{"-get", "[-f] <src> ... <localdst>", "-f", 1, many, (*call).get},
	{"-getmerge", "[-nl] [-skip-empty-file] <src> <localdst>", "-nl -skip-empty-file", 2, many, (*call).getmerge},
	{"-ls", "[-C] [-d] [-h] [-R] [<path> ...]", "-C -d -h -R", 0, many, (*call).ls},
	{"-mkdir", "[-p] <path> ...", "-p", 1, many, (*call).mkdir},
	{"-put", "[-f] <localsrc> ... <dst>", "-f", 1, many, (*call).put},
	{"-rm", "[-f] [-r|-R] [-skipTrash] <src> ...", "-f -r -R -skipTrash", 1, many, (*call).rm},
	{"-setrep", "[-R] [-w] <rep> <path> ...", "-R -w", 2, many, (*call).setrep},
	{"-test", "-[defsz] <path>", "-d -e -f -s -z", 1, 1, (*call).test},
	{"-text", "<src> ...", "", 1, many, (*call).text},
	{"-touchz", "<path> ...", "", 1, many, (*call).touchz},
}

const usagePrefix = "Usage: rackfold fs [generic options]"

func printUsage(w io.Writer) {
	say(w, usagePrefix)
	for _, c := range commands {
		say(w, "\t[%s %s]", c.name, c.usage)
	}
	say(w, "\nThe generic options are -D key=value, -conf FILE and -fs URI. To -put, -get and -getmerge, - is a pipe.")
	say(w, "\nExample:\n  rackfold fs -text 'out/part-*'")
}

type usageError string

func (e usageError) Error() string { return string(e) }

// parse takes flags up to the first other word, as Hadoop does.
func (c command) parse(args []string) (flags map[string]bool, rest []string, err error) {
	flags = map[string]bool{}
	for len(args) > 0 && args[0] != pipe && strings.HasPrefix(args[0], "-") {
		flag := args[0]
		if args = args[1:]; flag == "--" {
			break
		}
		if !slices.Contains(strings.Fields(c.flags), flag) {
			return nil, nil, usageError("Illegal option " + flag)
		}
		flags[flag] = true
	}
	if len(args) < c.least {
		return nil, nil, usageError(fmt.Sprintf("Not enough arguments: expected %d but got %d", c.least, len(args)))
	}
	if len(args) > c.most {
		return nil, nil, usageError(fmt.Sprintf("Too many arguments: expected %d but got %d", c.most, len(args)))
	}
	return flags, args, nil
}
