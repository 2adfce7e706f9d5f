"""Reads text by lines or from a table, a row at a time."""

from __future__ import annotations

import codecs
import csv
import itertools
import json
import os
from collections.abc import Iterator
from typing import Any, TextIO

from ort_data.errors import DataError, counted, listed, reason
from ort_data.files import ending
from ort_data.items import Item
from ort_data.request import Request

TEXT_COLUMNS = (
    *("text text_pair", "text1 text2", "text_a text_b", "sentence1 sentence2"),
    *("question1 question2", "premise hypothesis", "question context", "question sentence"),
    *("question passage", "query passage", "query document"),
    *("text", "sentence", "prompt", "review", "content", "question", "query", "input"),
)
LABEL_COLUMNS = ("label", "labels", "class", "target", "category")
NUMBERING_COLUMNS = ("", "id", "idx", "index")
MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
Rows = Iterator[tuple[int, dict[str, Any]]]  # each with the number of its line


def _encoding(path: str) -> str:
    with open(path, "rb") as file:
        start = file.read(1 << 16)
        for mark, name in MARKS:
            if start.startswith(mark):
                return name
        if b"\0" in start:
            return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
        blocks = itertools.chain([start], iter(lambda: file.read(1 << 16), b""))
        try:
            for _ in codecs.iterdecode(blocks, "utf-8"):
                pass
        except UnicodeDecodeError:
            return "cp1252"
    return "utf-8"


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def _has_columns(file: TextIO) -> bool:
    """Excel saves a table with tabs as `.txt`."""
    tabs = {line.strip().count("\t") for line in (file.readline(), file.readline())}
    file.seek(0)
    return len(tabs) == 1 and 0 not in tabs


class TextFile:
    """Its `notes` and `label_column` are known once its items have been read."""

    def __init__(self, path: str, request: Request) -> None:
        self.path = path
        self.asked_texts = request.flags.text_column
        is_column = request.labels and not os.path.exists(request.labels)
        self.asked_label = request.labels if is_column else None
        self.has_other_labels = bool(request.labels) and not is_column
        self.label_column: str | None = None
        self.text_columns: list[str] = []
        self.notes: list[str] = []

    def items(self) -> Iterator[Item]:
        try:
            encoding = _encoding(self.path)
            if encoding == "cp1252":
                self.notes.append(f"'{self.path}' is not UTF-8, and was read as Windows-1252.")
            with open(self.path, encoding=encoding) as file:
                is_plain = ending(self.path) in ("txt", "text") and not self.asked_texts
                is_table = not is_plain or _has_columns(file)
                yield from self._table(file) if is_table else self._lines(file)
        except OSError as error:
            raise DataError(f"cannot read '{self.path}': {reason(error)}") from None
        except UnicodeError:
            raise DataError(
                f"'{self.path}' is no text that can be read. Save it as UTF-8"
            ) from None

    def _lines(self, file: TextIO) -> Iterator[Item]:
        if self.asked_label:
            raise DataError(f"'{self.asked_label}' does not exist. Check the path of --labels")
        for number, line in enumerate(file, 1):
            if line.strip():
                yield Item(f"{self.path}:{number}", self.path, texts=(line.strip(),))

    def _table(self, file: TextIO) -> Iterator[Item]:
        is_json = ending(self.path) in ("json", "jsonl", "ndjson")
        empty = 0
        for number, row in self._json_rows(file) if is_json else self._delimited_rows(file):
            if not self.text_columns:
                self._choose_columns(list(row))
            place = f"line {number} of '{self.path}'"
            if missing := [name for name in self.text_columns if name not in row]:
                raise DataError(f"{place} has no {listed(missing)}. Add it, or remove the line")
            texts = tuple(_cell(row[name]).strip() for name in self.text_columns)
            if not any(texts):
                empty += 1
                continue
            label = _cell(row.get(self.label_column)).strip() if self.label_column else None
            if label == "":
                raise DataError(f"{place} has no '{self.label_column}'. Add it, or remove the line")
            yield Item(f"{self.path}:{number}", self.path, label=label, texts=texts)
        if empty:
            self.notes.append(f"Left out {counted(empty, 'row')} of '{self.path}' with no text.")

    def _choose_columns(self, columns: list[str]) -> None:
        by_name = {name.strip().lower(): name for name in columns}

        def column(name: str, flag: str) -> str:
            if name not in columns and name.strip().lower() not in by_name:
                raise DataError(
                    f"'{self.path}' has no column '{name}', which {flag} names. "
                    f"Its columns are {listed(columns)}"
                )
            return name if name in columns else by_name[name.strip().lower()]

        label = next((by_name[name] for name in LABEL_COLUMNS if name in by_name), None)
        label = column(self.asked_label, "--labels") if self.asked_label else label
        self.label_column = None if self.has_other_labels else label
        if self.asked_texts:
            names = (
                [self.asked_texts] if self.asked_texts in columns else self.asked_texts.split(",")
            )
            if len(names) > 2:
                raise DataError("--text-column takes one column, or two for pairs of texts")
            self.text_columns = [column(name, "--text-column") for name in names]
            return
        others = {key: name for key, name in by_name.items() if name != label}
        for names in map(str.split, TEXT_COLUMNS):
            if all(name in others for name in names):
                self.text_columns = [others[name] for name in names]
                return
        self.text_columns = [name for key, name in others.items() if key not in NUMBERING_COLUMNS]
        # Without one known name, the first row may be a sample and no header.
        if len(self.text_columns) != 1 or label is None:
            raise DataError(
                f"it is not clear which column of '{self.path}' has the text: its first row has "
                f"{listed([name[:40] for name in columns])}. Name it with --text-column, or give "
                "the file a first row such as text,label"
            )

    def _json_rows(self, file: TextIO) -> Rows:
        is_list = file.read(4096).lstrip().startswith("[") and ending(self.path) == "json"
        file.seek(0)
        number = 0
        try:
            for number, entry in enumerate(json.load(file) if is_list else file, 1):
                if is_list or entry.strip():
                    row = entry if is_list else json.loads(entry)
                    if not isinstance(row, (dict, str)):
                        raise ValueError("it is neither a text nor an object")
                    yield number, row if isinstance(row, dict) else {"text": row}
        except UnicodeError:
            raise
        except ValueError as error:
            place = f"line {number} of '{self.path}'" if number else f"'{self.path}'"
            raise DataError(
                f"cannot read {place}: {reason(error)}. "
                'Each line must be one JSON object, such as {"text": "Good"}'
            ) from None

    def _delimited_rows(self, file: TextIO) -> Rows:
        csv.field_size_limit((1 << 31) - 1)
        first = next((line for line in file if line.strip()), "")
        is_stated = first.lower().startswith("sep=") and len(first.rstrip("\n")) == 5
        delimiters = ",;\t" if ending(self.path) == "csv" else "\t,;"
        delimiter = first[4] if is_stated else max(delimiters, key=first.count)

        def rows(**dialect: Any) -> Rows:
            file.seek(0)
            reader = csv.reader(file, delimiter=delimiter, **dialect)
            header: list[str] = []
            try:
                filled = (cells for cells in reader if "".join(cells).strip())
                for cells in itertools.islice(filled, int(is_stated), None):
                    if not header:
                        header = cells
                    elif "".join(cells[len(header) :]).strip():
                        raise csv.Error(f"it has {len(cells)} cells for {len(header)} columns")
                    else:
                        yield (
                            reader.line_num,
                            dict(itertools.zip_longest(header, cells[: len(header)])),
                        )
            except csv.Error as error:
                raise DataError(
                    f"cannot read line {reader.line_num} of '{self.path}': {error}. Put double "
                    f"quotes around a text that has a {delimiter!r} in it, and double its own"
                ) from None

        if delimiter != "\t":
            return rows(strict=True, skipinitialspace=True)
        # Spreadsheets quote a cell between tabs. Many data sets do not, and have loose quotes.
        try:
            is_quoted = not any(delimiter in _cell([*row.values()]) for _, row in rows(strict=True))
        except DataError:
            is_quoted = False
        return rows(quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE)
