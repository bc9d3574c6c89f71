"""What the editor is told about a span. The types are in static/interp/types.js."""

import struct
from typing import Any

import numpy as np

from interp.engine.arrays import Floats
from interp.engine.confidence import confidence
from interp.engine.inspection import distortion, outlines
from interp.engine.motion import Pose
from interp.engine.puppet import Puppet
from interp.film.methods import method_for
from interp.models import Span
from interp.recipe import Recipe


def flat(numbers: Floats) -> list[float]:
    return list(np.round(numbers, 2).ravel().tolist())


def addresses_of(span: Span, recipe: Recipe, version: str = "") -> list[str]:
    """Each drawing's picture. `version` names one of `Recipe.versions`, if this is one."""
    named = f"&as={version}" if version else ""
    addresses = [f"{span.url('frame', number)}?v={digest}{named}" for number, digest in enumerate(recipe.digests)]
    return [span.first.image_url, *addresses[1:-1], span.last.image_url]


def span_state(span: Span, recipe: Recipe) -> dict[str, Any]:
    edits, motion, versions = recipe.edits, recipe.motion, recipe.versions
    poses = [recipe.pose(t) for t in recipe.times]
    everywhere = np.concatenate([pose.vertices for pose in poses]).clip(0, (span.first.width, span.first.height))
    trust = [confidence(puppet.match) for puppet in motion.puppets]
    ids = edits.part_ids(len(motion.parts))
    return {
        "type": "state",
        "name": span.name,
        "confidence": motion.confidence,
        "parts": {
            ids[number]: {"first": part.shapes[0], "last": part.shapes[1], "depth": part.depth, "traced": part.traced}
            for number, part in enumerate(motion.parts, 1)
        },
        "confidenceOf": {
            name: min((side[n] for side in trust if n in side), default=None) for n, name in enumerate(ids)
        },
        "revision": span.revision,
        "edits": edits.model_dump(mode="json"),
        "bounds": flat(np.r_[everywhere.min(0), everywhere.max(0)]),
        "inspection": f"{span.url('inspection')}?v={recipe.digest}",
        "versions": {name: addresses_of(span, each, name) for name, each in versions.items()},
        "offSheet": hasattr(span, "link") and not span.link.on_sheet,
        "partTimes": edits.part_times,
        "automatic": method_for(motion),
        "flows": [f"{span.url('flow', n)}?v={each}&as=film" for n, each in enumerate(versions["film"].digests)],
        "keys": [_key(span, puppet, edits.match_digest, ids) for puppet in motion.puppets],
        "frames": [
            {
                "t": pose.t,
                "side": pose.side,
                "url": address,
                "method": recipe.method_of(number),
                "retouch": edits.retouch_at(pose.t),
                "vertices": flat(pose.vertices),
                "anchors": dict(zip(edits.anchors, pose.anchors.tolist(), strict=True)),
                "doubts": [
                    {"middle": flat(doubt.vertices @ pose.vertices), "radius": doubt.radius, "strained": doubt.strained}
                    for doubt in motion.puppets[pose.side].doubts
                ],
            }
            for number, (pose, address) in enumerate(zip(poses, addresses_of(span, recipe), strict=True))
        ],
    }


def _key(span: Span, puppet: Puppet, digest: str, part_ids: list[str]) -> dict[str, Any]:
    drawing = puppet.sheet.drawing
    return {
        "vertices": flat(puppet.mesh.vertices),
        "triangles": puppet.mesh.triangles.ravel().tolist(),
        "matched": flat(puppet.match.vertices),
        "figureSize": drawing.figure_size,
        "transparent": bool(drawing.transparent),
        "outline": span.url("outline", puppet.side),
        "painted": drawing.paper is not None and not drawing.line_art,
        "plate": f"{span.url('plate', puppet.side)}?v={digest}",
        "layers": [
            {
                "url": f"{span.url('layer', puppet.side, number)}?v={digest}",
                "box": [*layer.corner.tolist(), *layer.pixels.shape[1::-1]],
                "triangles": layer.triangles.ravel().tolist(),
                "part": part_ids[piece.number],
                "seen": [flat(line) for line in outlines(drawing, piece.seen)],
                "whole": [flat(line) for line in outlines(drawing, piece.whole)],
            }
            for number, (layer, piece) in enumerate(zip(puppet.layers, puppet.sheet.pieces, strict=True))
        ],
    }


def solved(number: int, pose: Pose, anchor_ids: list[str], milliseconds: float) -> bytes:
    """The answer to drag `number`: uint32 number and anchor count, then float32s.

    Those are the time that solving took, x and y of each anchor by sorted id, and x and y of each vertex.
    """
    points = np.concatenate([pose.anchors[np.argsort(anchor_ids)], pose.vertices], dtype="<f4")
    return struct.pack("<IIf", number, len(anchor_ids), milliseconds) + points.tobytes()


def inspection(span: Span, recipe: Recipe) -> dict[str, Any]:
    motion = recipe.motion

    def steps(puppet: Puppet) -> dict[str, Any]:
        sheet, drawing = puppet.sheet, puppet.sheet.drawing
        count = sheet.contours.levels[1]
        return {
            "box": flat(np.r_[drawing.origin, drawing.unit * np.array(drawing.figure.shape[::-1])]),
            "foreground": span.url("foreground", puppet.side),
            "segments": span.url("segments", puppet.side),
            "segmentCount": int(np.count_nonzero(np.bincount(drawing.segments.ravel())[1:])),
            "kind": drawing.kind,
            "sources": sheet.sources.tolist(),
            "still": np.flatnonzero(puppet.match.still).tolist(),
            "points": flat(sheet.contours.points[:count]),
            "partners": flat(sheet.spots.on(puppet.match.vertices)[:count]),
            "found": flat(puppet.match.found[:count]),
            "steps": [flat(vertices) for vertices in puppet.match.steps],
        }

    poses = map(recipe.pose, recipe.times)
    return {
        "keys": [steps(puppet) for puppet in motion.puppets],
        "distortion": [flat(distortion(motion.puppets[pose.side].mesh, pose.vertices)) for pose in poses],
    }
