"""A word count's mapper, or with the argument "sum" its reducer, as users write them."""

import itertools
import sys
import time


def emit_words() -> None:
    write = sys.stdout.write
    for line in sys.stdin:
        for word in line.split():
            write(f"{word}\t1\n")


def add_up() -> None:
    pairs = (line.split("\t") for line in sys.stdin)
    for word, group in itertools.groupby(pairs, lambda pair: pair[0]):
        sys.stdout.write(f"{word}\t{sum(int(count) for _, count in group)}\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["sum"]:
        add_up()
    else:
        emit_words()
    sys.stdout.flush()
    spent = round(time.process_time() * 1000)
    print(f"reporter:counter:bench,child milliseconds,{spent}", file=sys.stderr)
