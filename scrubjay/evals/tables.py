"""The entries of a suite file: JSON, JSON lines, Parquet, or CSV as spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from scrubjay.errors import InputError
from scrubjay.text import read_text

MAX_SUITE_BYTES = 200_000_000
HEADER_WITHIN = 20  # rows
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_STRING_OR_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')

Entry = tuple[str, Any]  # where it is, and its value or what is wrong with it


def entries(path: Path) -> list[Entry]:
    if path.suffix.lower() == ".parquet":
        return _numbered(_parquet(path))
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook. Save the sheet as CSV.")
    text = read_text(path, max_bytes=MAX_SUITE_BYTES)
    if not text.lstrip().startswith(("[", "{")) and path.suffix.lower() != ".jsonl":
        return list(_csv(text, path))
    try:
        whole = _json(text)
    except ValueError as error:
        if text.lstrip().startswith("["):
            raise InputError(f"{path} is not valid JSON: {error}.") from None
        return list(_json_lines(text))
    return _numbered(whole if isinstance(whole, list) else [whole])


def _numbered(values: list[Any]) -> list[Entry]:
    return [(f"entry {number}", value) for number, value in enumerate(values, 1)]


def _json(text: str) -> Any:
    """Allows trailing commas, which Video-MME's own template has."""
    try:
        return json.loads(_STRING_OR_COMMA.sub(lambda match: match[1] or "", text))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _json_lines(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"line {number}", _json(line.strip().lstrip("\ufeff"))
            except ValueError as error:
                yield f"line {number}", ValueError(f"not valid JSON ({error})")


def _parquet(path: Path) -> list[Any]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError("Reading Parquet needs pyarrow: pip install pyarrow") from None
    try:
        return parquet.read_table(path).to_pylist()
    except (OSError, ArrowException) as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def _csv(text: str, path: Path) -> Iterator[Entry]:
    """The header is the first row with a `question` column, and it settles the separator."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            continue
        for start, (_, header) in enumerate(rows[:HEADER_WITHIN]):
            if len(header) > 1 and "question" in (name.lower() for name in header):
                for number, cells in rows[start + 1 :]:
                    if any(cells) and cells != header:
                        yield f"line {number}", _row(header, cells, separator)
                return
    raise InputError(f"{path} is neither JSON nor a table with a column named 'question'.")


def _row(header: list[str], cells: list[str], separator: str) -> dict[str, str] | ValueError:
    if any(cells[len(header) :]):
        return ValueError("more cells than the header has names")
    row = {name: cell for name, cell in zip_longest(header, cells, fillvalue="") if name}
    # Where semicolons separate, a point may group thousands.
    for name, cell in row.items():
        if separator == ";" and name.lower() == "at" and _GROUPED.fullmatch(cell):
            return ValueError(f"the time {cell} could be read two ways; write it as m:ss")
    return row
