import zipfile
from itertools import chain
from typing import Any

from animestudio.jobs import Run, task
from animestudio.refusals import RefusedError
from posematch import proposals
from posematch.exporting import export_files
from posematch.figures import stored
from posematch.listing import Listing
from posematch.sample import draw_sample
from posematch.skeletons import find_skeleton, skeletons_of


@task("posematch.propose", gives_way=True)
def propose(run: Run) -> dict[str, Any]:
    project, params = run.job.project, run.job.params
    skeleton, character = find_skeleton(project.pk, params["skeleton"]), params["character"]
    run.progress(0, len(params["pictures"]), "Studying the character")
    references = proposals.references_of(project, skeleton, character)
    how = (
        proposals.from_references(project, skeleton, references, wary=True)
        if references
        else proposals.from_network(skeleton)
    )
    count, problems = 0, []
    for done, pk in enumerate(params["pictures"]):
        run.progress(done, len(params["pictures"]), "Proposing landmarks")
        if picture := project.pictures.filter(pk=pk).first():
            try:
                count += proposals.propose_figure(project, picture, skeleton, character, how)
            except RefusedError as error:
                problems.append(f"{picture.name}: {error}")
    return {"proposed": count, "problems": problems[:50]}


@task("posematch.first_pose")
def first_pose(run: Run) -> dict[str, Any]:
    project, params = run.job.project, run.job.params
    run.progress(0, 1, "Loading the pose model")
    how = proposals.from_network(find_skeleton(project.pk, params["skeleton"]))
    return {"points": stored(how(project.pictures.get(pk=params["picture"]).pixels(), params["crop"]))}


@task("posematch.export", gives_way=True)
def export(run: Run) -> dict[str, Any]:
    project, kind = run.job.project, run.job.params["format"]
    figures = list(Listing(**run.job.params["listing"]).figures(project))
    files = export_files(figures, skeletons_of(project.pk), kind)
    first = next(files)
    if kind.startswith("coco"):
        run.output_path(first[0]).write_bytes(first[1])
        return {}
    with zipfile.ZipFile(run.output_path(f"poses-{kind}.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for done, (name, content) in enumerate(chain([first], files)):
            run.progress(done, len(figures), "Writing the files")
            archive.writestr(name, content)
    return {}


@task("posematch.sample", gives_way=True)
def sample(run: Run) -> dict[str, Any]:
    draw_sample(run.job.project, lambda done, total: run.progress(done, total, "Drawing the sample character"))
    return {}
