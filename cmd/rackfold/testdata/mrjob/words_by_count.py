"""Counts words, and then lists them by their count."""

from collections.abc import Iterable, Iterator

from mrjob.job import MRJob
from mrjob.step import MRStep


class WordsByCount(MRJob):  # type: ignore[misc]  # mrjob has no types
    SORT_VALUES = True

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.split, combiner=self.add, reducer=self.invert),
            MRStep(reducer=self.gather),
        ]

    def split(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        self.increment_counter("words", "lines")
        for word in line.split():
            if word == "poison":
                raise ValueError("cannot count poison")
            yield word, 1

    def add(self, word: str, counts: Iterable[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)

    def invert(self, word: str, counts: Iterable[int]) -> Iterator[tuple[int, str]]:
        self.increment_counter("words", "distinct")
        yield sum(counts), word

    def gather(self, count: int, words: Iterable[str]) -> Iterator[tuple[int, str]]:
        self.increment_counter("words", "counts")
        yield count, " ".join(words)


if __name__ == "__main__":
    WordsByCount.run()
