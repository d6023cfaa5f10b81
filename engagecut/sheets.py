"""Reads tables as spreadsheets save them, and writes CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain, islice, product
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.versions import refuse_newer

if TYPE_CHECKING:  # Importing it takes longer than analysing a short clip, which only writes rows.
    import pandas as pd

MAX_SHEET_BYTES = 64 * 2**20
MAX_COLUMNS = 4096
_HEADER_ROWS = 30
_FORMULA_STARTS = set("=+-@")
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
# Whole cells that only one convention explains: 1,200 and 1.200 prove nothing.
_DECIMAL = r"^[-+]?(?![1-9]\d{{0,2}}{0}\d{{3}}$)\d[\d{1} \xa0\u202f]*{0}\d+ ?%?$"
_DECIMAL_MARKS = {
    ",": re.compile(_DECIMAL.format(",", "."), re.MULTILINE),
    ".": re.compile(_DECIMAL.format(r"\.", ","), re.MULTILINE),
}
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def read_sheet(path: Path, required: Sequence[str], alternative: Sequence[str] = ()) -> "pd.DataFrame":
    """The rows under the first header that has every `required` column, or every `alternative` one.

    Cells are trimmed text, the index is the line in the file, and "Video position (%)" is `video_position`.
    """
    import pandas as pd

    texts = _texts(path)
    try:
        text, delimiter, header_line, names = _find_header(path, texts, required, alternative)
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        rows = {}
        for row in reader:
            cells = list(map(str.strip, row))
            if reader.line_num > header_line and cells != ["```"]:
                if any(cells[len(names) :]) and not _is_workbook(path):  # There, it is a remark.
                    raise EngagecutError(
                        f"{path}, line {reader.line_num}, has more cells than the header has names. "
                        f"Put quotes around cells that contain {delimiter!r}."
                    )
                if not any(cells[: len(names)]):
                    continue
                rows[reader.line_num] = (cells + [""] * (len(names) - len(cells)))[: len(names)]
                if len(rows) * len(names) > MAX_SHEET_BYTES:
                    raise EngagecutError(
                        f"{path} has too many cells. Remove the columns that are not needed."
                    )
    except csv.Error as error:
        raise EngagecutError(f"{path} is not a CSV table ({error}). Save it again as CSV.") from None
    if not rows:
        raise EngagecutError(f"{path} has a header but no rows. Export it again.")
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=object)
    table = table.loc[:, [bool(name) for name in names]]
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise EngagecutError(f"{path} has two columns named {name}. Rename or remove one.")
    cells_text = "\n".join(chain.from_iterable(rows.values()))
    marks = [m for m, found in _DECIMAL_MARKS.items() if m in cells_text and found.search(cells_text)]
    table.attrs = {"source": str(path), "decimal": marks[-1] if marks else None}
    if "format_version" in table:
        refuse_newer(pd.to_numeric(table["format_version"], errors="coerce").max(), path)
    return table


def numbers(
    table: "pd.DataFrame", column: str, low: float = -np.inf, high: float = np.inf, blank_ok: bool = True
) -> NDArray[np.float64]:
    """A column of `read_sheet`'s table as numbers from `low` to `high`. Blank and n/a cells are NaN."""
    values = np.empty(len(table))
    decimal = table.attrs["decimal"]
    for row, cell in enumerate(table[column].tolist()):
        try:
            value = _number(cell, decimal)
        except ValueError as error:
            raise cell_error(table, row, column, str(error)) from None
        values[row] = value
    for wrong, remedy in (
        (np.isinf(values), "Write a finite number"),
        (np.isnan(values) & (not blank_ok), "Every row needs a number there"),
        (values < low, f"It must be {low:g} or more"),
        (values > high, f"It must be {high:g} or less"),
    ):
        if wrong.any():
            raise cell_error(table, int(wrong.argmax()), column, remedy)
    return values


def cell_error(table: "pd.DataFrame", row: int, column: str, remedy: str) -> EngagecutError:
    """Names the file, line and value of the cell at position `row`."""
    where = f"{table.attrs['source']}, line {table.index[row]}"
    return EngagecutError(f"{where}: {column} is {table[column].iloc[row][:40]!r}. {remedy}.")


def write_rows(columns: Iterable[str], rows: Iterable[Iterable[object]], stream: IO[str]) -> None:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in chain([columns], rows))


def write_sheet(table: "pd.DataFrame", stream: IO[str]) -> None:
    write_rows(table.columns, table.to_numpy(object, na_value=None).tolist(), stream)


def _inert(cell: object) -> object:
    runs = isinstance(cell, str) and (cell.lstrip()[:1] in _FORMULA_STARTS or cell[:1] in ("\t", "\r"))
    return f"'{cell}" if runs else cell


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _texts(path: Path) -> list[str]:
    """A CSV file's text, or each sheet of a workbook as such a text."""
    from charset_normalizer import from_bytes

    require_file(path)
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise EngagecutError(f"{path} is over {MAX_SHEET_BYTES >> 20} MB, the limit for a table. Split it.")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise EngagecutError(f"Could not read {path}: {error.strerror}. Check its permissions.") from error
    if _is_workbook(path):
        return _workbook_texts(path, io.BytesIO(data))
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    found = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)  # It fits anything.
    if found is None or data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise EngagecutError(f"{path} is not a CSV file. Unpack it, or save it from the spreadsheet as CSV.")
    return [unicodedata.normalize("NFC", str(found))]


def _workbook_texts(path: Path, file: IO[bytes]) -> list[str]:
    import openpyxl

    texts: list[str] = []
    too_large = EngagecutError(f"{path} unpacks to over {MAX_SHEET_BYTES >> 20} MB. Save its table as CSV.")
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_SHEET_BYTES:
            raise too_large
        room = MAX_SHEET_BYTES
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # Some programs state the wrong ones.
                writer = csv.writer(text := io.StringIO())
                for row in sheet.values:
                    if (room := room - writer.writerow(row)) < 0:
                        raise too_large
                texts.append(unicodedata.normalize("NFC", text.getvalue()))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise EngagecutError(f"{path} is not a workbook, or is damaged. Save it again, or as CSV.") from error
    return texts


def column_name(cell: str) -> str:
    return re.sub(r"\W+", "_", unicodedata.normalize("NFKC", cell).casefold()).strip("_")


def _find_header(
    path: Path, texts: list[str], required: Sequence[str], alternative: Sequence[str]
) -> tuple[str, str, int, list[str]]:
    """The first text that has it, the delimiter, the header's last line and the columns' names."""
    candidates = []
    for text, delimiter in product(texts, ",;\t|"):
        head = io.StringIO(text[: 2**17], newline=None)
        reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, _HEADER_ROWS):
            names = [column_name(cell) for cell in row[:MAX_COLUMNS]]
            for layout in filter(None, (required, alternative)):
                missing = [name for name in layout if name not in names]
                if not missing:
                    return text, delimiter, reader.line_num, names
                candidates.append((len(missing) - len(layout), missing))
    missing = min(candidates, key=lambda candidate: candidate[0], default=(0, list(required)))[1]
    otherwise = f", or else {' and '.join(alternative)}" if alternative else ""
    raise EngagecutError(
        f"{path} has no column named {' or '.join(missing)}. "
        f"Its header must name {' and '.join(required)}{otherwise}."
    )


def _number(cell: str, decimal: str | None) -> float:
    if decimal != "," and "_" not in cell:
        try:
            return float(cell or "nan")
        except ValueError:
            pass
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").removesuffix("%").strip()
    cell = re.sub(r"(?<=\d)[ '’](?=\d{3}(\D|$))", "", cell)
    if cell.casefold() in _MISSING:
        return np.nan
    if _GROUPED[decimal or "."].fullmatch(cell):
        if decimal is None:
            raise ValueError("That comma could mark thousands or decimals. Write the number without it")
        cell = cell.replace("." if decimal == "," else ",", "")
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell):
        raise ValueError("Write a number there, or leave the cell empty")
    return float(cell.replace(",", "."))
