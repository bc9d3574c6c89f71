"""A cut's pictures in its project's library."""

import io
from collections.abc import Collection
from pathlib import PurePath

from animestudio.pictures.library import add_picture, add_pixels
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from interp.cuts.assembling import Kept
from interp.cuts.document import CutError, Key, Layer
from interp.cuts.gathering import File
from interp.cuts.lining import placed
from interp.cuts.models import Cut
from interp.engine.arrays import Pixels


class Library:
    def __init__(self, project: Project, needed: Collection[str] = ()) -> None:
        """Raises CutError unless the project has all the `needed` pictures."""
        self._project = project
        self._known = {picture.sha256: picture for picture in project.pictures.filter(sha256__in=needed)}
        for picture in needed:
            self[picture]

    def __getitem__(self, sha256: str) -> Picture:
        if sha256 not in self._known:
            if not (picture := self._project.pictures.filter(sha256=sha256).first()):
                raise CutError("One of the cut’s pictures is not in this project.")
            self._known[sha256] = picture
        return self._known[sha256]

    def keep(self, file: File) -> Kept:
        picture = add_picture(self._project, io.BytesIO(file.read()), file.path.name)
        return Kept(picture.sha256, (picture.width, picture.height), file.path.name)

    def pixels(self, picture: str) -> Pixels:
        return self[picture].pixels()

    def lined_up(self, cut: Cut, layer: Layer, key: Key) -> Picture:
        """The key as its spans need it: the original, or a copy at the layer's size. Notes a copy in `cut.placed`."""
        assert key.picture
        assert layer.size
        original = self[key.picture]
        if (original.width, original.height) == layer.size and key.offset == (0, 0):
            return original
        name = " ".join(map(str, (key.picture, *layer.size, *key.offset)))
        if name not in cut.placed:
            pixels = placed(original.pixels(), layer.size, key.offset)
            cut.placed[name] = add_pixels(self._project, pixels, f"{PurePath(original.name).stem} lined up.png").sha256
        return self[cut.placed[name]]
