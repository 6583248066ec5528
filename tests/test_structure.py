"""The source tree matches docs/architecture.md, and its imports follow the order on that page."""

import ast
import hashlib
import re
import sys
from importlib.util import resolve_name

import pytest
from support import manual
from support.running import CHECKOUT

from infini_build.launcher.archive import FOLDERS
from infini_build.model.formats import ABI
from infini_build.platforms import ACCELERATORS, PLATFORMS

PACKAGE = CHECKOUT / "infini_build"
RUNTIME = PACKAGE / "native/src"
# These are projects that the commands copy or build. Nothing imports them.
NOT_IMPORTED = ("project/template/", "project/doctor_project/")


def documented_order():
    """Return each entry of the page's tree, as a path under the package."""
    (tree,) = (s.text for s in manual.snippets("architecture.md") if s.language == "text")
    order, parents = [], {}
    for indent, name in re.findall(r"^( +)(\S+)", tree, re.MULTILINE):
        parents[len(indent)] = parents.get(len(indent) - 2, "") + name
        order.append(parents[len(indent)])
    return order


ORDER = documented_order()


def level(path):
    name = str(path.relative_to(PACKAGE)) + "/" * path.is_dir()
    return ORDER.index(max((entry for entry in ORDER if name.startswith(entry)), key=len))


def modules():
    paths = sorted(PACKAGE.rglob("*.py"))
    return [p for p in paths if not str(p.relative_to(PACKAGE)).startswith(NOT_IMPORTED)]


def imports(path):
    package = ".".join(path.relative_to(CHECKOUT).parent.parts)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def own_file(name):
    """Return the file of the module that contains a dotted name."""
    path = CHECKOUT.joinpath(*name.split("."))
    candidates = (
        c for p in (path, *path.parents) for c in (p / "__init__.py", p.with_suffix(".py"))
    )
    return next(filter(lambda candidate: candidate.is_file(), candidates))


def test_the_page_lists_every_folder_and_no_other():
    folders = {
        f"{path.parent.relative_to(PACKAGE)}/"
        for path in PACKAGE.rglob("*")
        if path.suffix in {".py", ".h", ".cc"}
        and not any(path.is_relative_to(PACKAGE / name) for name in ("native/include", "cmake"))
    }
    files = {path.name for path in PACKAGE.glob("*.py")}
    assert set(ORDER) == (folders - {"./"}) | files | {"native/src/", "native/include/", "cmake/"}
    assert [path.name for path in RUNTIME.iterdir() if not path.is_dir()] == []


def test_imports_point_down():
    arrows = [
        (path, own_file(name))
        for path in modules()
        for name in imports(path)
        if name.startswith("infini_build.")
    ]
    assert len(arrows) > 300
    assert [(str(a), str(b)) for a, b in arrows if level(b) < level(a)] == []


def test_includes_point_down():
    arrows = [
        (path, RUNTIME / name)
        for path in RUNTIME.rglob("*.*")
        for name in re.findall(r'^#include "(.*/.*)"', path.read_text(), re.MULTILINE)
    ]
    assert len(arrows) > 50
    assert [(str(a), str(b)) for a, b in arrows if level(b) < level(a)] == []


def test_only_two_folders_import_more_than_the_standard_library():
    foreign = {
        (str(path.parent.relative_to(PACKAGE)), name.partition(".")[0])
        for path in modules()
        for name in imports(path)
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "infini_build"}
    }
    assert foreign == {("worker/triton", "triton"), ("project", "packaging")}


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_workers_archive_needs_nothing_that_it_does_not_carry(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        assert not re.search(r"^\s*(from|import) infini_build", path.read_text(), re.MULTILINE), (
            path
        )
        own = {name.split(".")[1] for name in imports(path) if name.startswith("infini_build.")}
        assert own <= set(FOLDERS), path


def test_each_platform_has_its_own_number():
    assert sorted(each.number for each in PLATFORMS.values()) == list(range(len(PLATFORMS)))


def test_only_a_platforms_own_files_have_its_name():
    names = {name for each in ACCELERATORS.values() for name in (each.name, each.triton_backend)}
    # "cuda" and "hip" are also the names of APIs, and of parts of PyTorch.
    exempt = r"platforms/|toolkits/(cuda|dtk|hygon|rocm|hip_)"
    exempt += r"|worker/(simulated_card/pytorch|triton/ascend)"
    found = {
        (str(path.relative_to(PACKAGE)), node.value)
        for path in modules()
        if not re.match(exempt, str(path.relative_to(PACKAGE)))
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in names - {""}
    }
    # These are the folders of upstream Triton.
    assert found == {("worker/triton/installation.py", name) for name in ("amd", "nvidia")}


def test_the_abi_number_follows_the_code_that_it_stands_for():
    paths = [*sorted((PACKAGE / "native/include/infini/jit").rglob("*.h"))]
    paths += [RUNTIME / "batches/record.h", PACKAGE / "launcher/codegen/header.py"]
    words = re.sub(r"//.*", "", "".join(path.read_text() for path in paths)).split()
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]
    fix = "If a release has this ABI number, increase the number. Then write the new digest here."
    assert (ABI, digest) == (4, "314fbb428900"), fix
