"""Markdown output for the benchmarks."""

from typing import Any


def print_table(rows: list[dict[str, str]]) -> None:
    if rows:
        lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
        print("\n".join("| " + " | ".join(line) + " |" for line in lines), end="\n\n", flush=True)


def misses(row: Any) -> str:
    return f"{100 * row.below:.1f} / {100 * row.above:.1f}"
