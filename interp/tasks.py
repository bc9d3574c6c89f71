from collections.abc import Iterator
from typing import Any

from animestudio.character import POSES, draw_character
from animestudio.jobs import JobError, Run, task, warm_up
from interp.edits import Edits
from interp.engine.arrays import Pixels
from interp.engine.keys import make_sheets
from interp.engine.motion import Anchor, Motion
from interp.export import MOST_ANIMATED_PIXELS, Format, file_stem, write_animation, write_sequence
from interp.recipe import Recipe


@task("interp.export")
def export(run: Run) -> dict[str, Any]:
    params = run.job.params
    first, last = (run.job.project.pictures.get(pk=pk) for pk in params["keys"])
    edits, kind, stem = Edits.model_validate(params["edits"]), Format(params["format"]), file_stem(params["name"])
    count = len(edits.times)
    if kind != Format.ZIP and count * first.width * first.height > MOST_ANIMATED_PIXELS:
        size = f"{count} drawings of {first.width} × {first.height}"
        raise JobError(f"{size} are too much for one {kind.label}. Export a PNG sequence instead.")

    def drawings() -> Iterator[Pixels]:
        run.progress(0, count + 1, "Matching the keys")
        recipe = Recipe.of((first, last), edits, run.job.project.spans.filter(pk=params.get("span", 0)).first())
        for done in range(count):
            run.progress(done, count + 1, "Drawing frames")
            yield recipe.draw(done)
        run.progress(count, count + 1, "Writing the file")

    path = run.output_path(f"{stem}.{kind}")
    if kind == Format.ZIP:
        write_sequence(path, stem, drawings())
    else:
        write_animation(path, kind, list(drawings()), edits.exposure, bounce=edits.bounce)
    return {"drawings": count}


@warm_up()
def compile_engine() -> None:
    """The first use of each compiled loop loads it, or on a new installation builds it."""
    keys = [draw_character(POSES[name], (160, 160), two_valued=True) for name in ("stand", "wave")]
    motion = Motion(make_sheets(keys, ["stand", "wave"]))
    motion.draw(motion.pose(0.5, [Anchor(0, (80, 80), ((0.5, 84, 80),))]))
