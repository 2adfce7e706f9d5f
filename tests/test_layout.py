"""The rules of src/ that the compiler does not enforce."""

import re
from collections import defaultdict
from pathlib import Path

SRC = Path(__file__).resolve().parents[1] / "src"
MOST_FILES = 30
SYSTEM_FOLDERS = [f"platform/{name}" for name in ("linux", "macos", "posix", "windows")]
# Standard C++ headers have no extension, but these two are there for the system's own numbers.
SYSTEM_HEADER = (
    r"#\s*include <(?!fmt/|toml\+\+/|(?:zlib|xxhash|onnxruntime_c_api)\.h>)(.*\.h|csignal|cerrno)>"
)


def sources(*folders):
    found = {path for folder in folders for path in (SRC / folder).rglob("*.[ch]pp")}
    assert found
    return found


def lines_matching(pattern, paths):
    return [
        f"{path.relative_to(SRC)}:{number}: {line.strip()}"
        for path in sorted(paths)
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if re.search(pattern, line)
    ]


def test_only_a_systems_own_sources_include_system_headers():
    private = sources(*SYSTEM_FOLDERS)
    assert lines_matching(SYSTEM_HEADER, private)
    assert lines_matching(SYSTEM_HEADER, sources(".") - private) == []


def test_no_other_code_depends_on_the_system():
    common = sources(".") - sources(*SYSTEM_FOLDERS)
    assert lines_matching(r"^\s*#\s*(el)?if", common) == []
    assert lines_matching(f'#include "({"|".join(SYSTEM_FOLDERS)})/', common) == []
    assert lines_matching("platform/system_calls", common - sources("platform")) == []


def test_no_folder_is_crowded():
    folders = {path.parent for path in sources(".")}
    counts = {folder: sum(path.is_file() for path in folder.iterdir()) for folder in folders}
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_analysis_and_rendering_know_no_json():
    pattern = r'#\s*include (<nlohmann/|"core/json)|\bJson\b'
    assert lines_matching(pattern, sources("analysis", "render")) == []


def test_only_the_engines_test_an_engines_name():
    table = (SRC / "spec/engines.hpp").read_text(encoding="utf-8")
    names = re.findall(r'^ +\{("\w+"),', table, re.MULTILINE)
    assert names
    name = f"({'|'.join(names)})"
    compared = rf"[=!]= *{name}|{name} *[=!]=|\bengine *[=!]= *\""
    assert lines_matching(compared, sources(".") - sources("engine")) == []


def test_no_two_types_share_a_name():
    """Layers that never include each other could define one twice, which the linker mixes."""
    owners = defaultdict(list)
    for path in sources("."):
        text = path.read_text(encoding="utf-8")
        public = re.sub(r"^namespace \{$.*?^\}  // namespace$", "", text, flags=re.M | re.S)
        space = re.search(r"^namespace (\S+) \{", public, re.M)
        for name in re.findall(r"^(?:struct|class|enum class) (\w+)(?: .*)? \{", public, re.M):
            owners[space and space[1], name].append(path.name)
    assert owners
    assert {name: files for name, files in owners.items() if len(files) > 1} == {}
