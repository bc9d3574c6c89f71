from collections.abc import Iterator

from animestudio.jobs.models import State
from animestudio.upkeep import Unsettled, keeps
from interp.film.report import NAME
from interp.footage.models import FilmModel, FootageFile, Tuning


@keeps("film/")
def film_files() -> Iterator[str]:
    yield from (model.stored_file for model in FilmModel.everything.all())
    yield from (file.stored_file for file in FootageFile.everything.iterator())
    for tuning in Tuning.everything.select_related("job"):
        folder = tuning.stored_folder
        if not tuning.job or tuning.job.state == State.DONE:
            # Triplets can take gigabytes, and a finished run needs only its curves and samples.
            yield from (f"{folder}/{NAME}", f"{folder}/samples/")
        else:
            yield tuning.stored_start
            yield (Unsettled if tuning.job.state == State.RUNNING else str)(f"{folder}/")
