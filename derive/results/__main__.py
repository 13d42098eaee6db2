"""Writes the index anew, after a change to the subjects."""

from derive.results.index import INDEX, index_text

if __name__ == "__main__":
    INDEX.write_text(index_text(), encoding="utf-8", newline="\n")
