"""The files that a launcher's callers compile, and the symbols that link them to the launcher."""

import re
from pathlib import Path

from infini_build.launcher import digests
from infini_build.launcher.codegen.c_api import render_c_api
from infini_build.launcher.codegen.call_layout import CallLayout
from infini_build.launcher.codegen.header import render_header
from infini_build.launcher.codegen.names import LauncherName
from infini_build.launcher.codegen.source import Contents, render_source
from infini_build.launcher.spec import Spec
from infini_build.model.description import Description
from infini_build.model.formats import ABI


def short_path(spec: Spec, file: str) -> str:
    """Return a path of a Python file that does not depend on where the project is built."""
    path, project = Path(file), Path(spec.job.search_path[-1])
    if in_package := re.search(r".*/(?:site|dist)-packages/(.*)", file):
        return in_package[1]
    return str(path.relative_to(project)) if path.is_relative_to(project) else path.name


def render(
    spec: Spec, launcher: LauncherName, layout: CallLayout, description: Description
) -> dict[Path, str]:
    place = spec.job.kernel, short_path(spec, description.path)
    texts = {spec.header: render_header(launcher, layout, *place, shared=spec.is_shared)}
    if spec.c_api:
        texts |= zip(spec.c_files, render_c_api(launcher, layout, spec.header.name), strict=True)
    return texts


def identified(spec: Spec, description: Description, contents: Contents) -> LauncherName:
    """Return the launcher's name, with the identity from which its symbols are computed."""
    if spec.is_shared:
        # A caller can use any later library that has the same ABI number and the same layout.
        parts = [sorted(p) if isinstance(p, set) else p for p in vars(contents.layout).values()]
        identity = digests.digest(ABI, spec.job.device, parts)
    else:
        header = render(spec, spec.launcher, contents.layout, description)[spec.header]
        source = render_source(spec.launcher, contents, Path())[0] if spec.callers_travel else None
        identity = digests.launcher_identity(spec.job, header, source)
    return spec.launcher._replace(identity=identity)
