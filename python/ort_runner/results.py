"""What a call returns. The program does all the rendering."""

from __future__ import annotations

import html
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from ort_runner import fields, rows
from ort_runner.saving import write_whole
from ort_runner.scratch import Scratch
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

FORMAT_OF_SUFFIX = {".html": "html", ".md": "markdown", ".csv": "csv", ".txt": "human"}
FORMAT_OF_SUFFIX |= {".htm": "html", ".xml": "junit"}
# A frame keeps the page's styles and the notebook's apart. No script may run inside it.
FRAME = (
    '<iframe title="ort_runner" sandbox="allow-same-origin" srcdoc="{page}" '
    'style="width:100%;height:600px;border:0" onload="{fit}"></iframe>'
)
FIT_TO_PAGE = (
    "const page = this.contentDocument.documentElement;"
    "new ResizeObserver(() => page.offsetHeight &&"
    " (this.style.height = page.offsetHeight + 1 + 'px'))"
    ".observe(page)"
)


class Renderer(Protocol):
    def render(self, report: Path, output_format: str) -> str: ...


class _Rendered(ABC):
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._fields: fields.Fields | None = None

    @abstractmethod
    def _render(self, output_format: str) -> str: ...

    def render(self, output_format: str = "human") -> str:
        """As --output-format prints it: human, markdown, csv, html, json and so on."""
        if output_format not in self._texts:
            self._texts[output_format] = self._render(output_format)
        return self._texts[output_format]

    def rows(self) -> list[dict[str, Any]]:
        """The rows of the CSV, for `pandas.DataFrame`. An empty cell is None."""
        return rows.parse(self.render("csv"))

    def to_dict(self) -> dict[str, Any]:
        """The JSON, as plain dicts and lists."""
        return dict(json.loads(self.render("json")))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes JSON, unless the name ends in .html, .md, .csv, .txt or .xml (JUnit).

        The file is replaced in one step, so a failure leaves an earlier one as it was.
        """
        file = Path(path).expanduser()
        text = self.render(FORMAT_OF_SUFFIX.get(file.suffix.lower(), "json"))
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, text.encode("utf-8"))
        return file

    def _report(self) -> fields.Fields:
        if self._fields is None:
            self._fields = fields.parse(self.render("json"))
        return self._fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle and notebooks probe for such names
            raise AttributeError(name)
        return self._report().__getattr__(name)

    def __getitem__(self, name: str) -> Any:
        return self._report()[name]

    def __contains__(self, name: str) -> bool:
        return name in self._report()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(self._fields or ())]

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        return FRAME.format(page=html.escape(self.render("html")), fit=html.escape(FIT_TO_PAGE))


class Result(_Rendered):
    """A report of any kind, with its fields as attributes: `result.latency.p50_ms`.

    `path` is its file, or None if it was not saved.
    """

    def __init__(self, text: str, reader: Renderer, path: Path | None = None) -> None:
        super().__init__()
        self._texts["json"], self._fields = text, fields.parse(text)
        self._reader = reader
        self.path = path

    def _render(self, output_format: str) -> str:
        with Scratch() as scratch:
            file = self.save(scratch.new_path("report", ".json"))
            return self._reader.render(file, output_format)

    def __repr__(self) -> str:
        report = self._report()
        parts = [f"{report.kind}, {report.get('status')}"]
        if report.get("conclusion"):
            parts.append(report.conclusion)
        elif (p50_ms := (report.get("latency") or {}).get("p50_ms")) is not None:
            parts.append(f"p50 {p50_ms:.4g} ms")
        if missed := report.get("gate_failures"):
            parts.append(f"NOT MET: {'; '.join(missed)}")
        if codes := dict.fromkeys(warning.code for warning in report.get("warnings", ())):
            parts.append(f"warnings: {', '.join(codes)}")
        return f"<ort_runner.Result: {'; '.join(parts)}>"


class History(_Rendered):
    """Reports over time. Each format reads the files when it is first asked for."""

    def __init__(self, render: Callable[[str], str], csv: str) -> None:
        super().__init__()
        self._texts["csv"], self._read_as = csv, render

    def _render(self, output_format: str) -> str:
        return self._read_as(output_format)

    def __repr__(self) -> str:
        return f"<ort_runner.History: {len(self.rows())} rows>"
