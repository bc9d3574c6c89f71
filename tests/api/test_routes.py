import json

import numpy as np

from animestudio.pictures.writer import png_bytes
from posematch.figures import stored
from tests.cuts.files import cel, decoded
from tests.posematch.figures import plain_png, stance

KEYS = [png_bytes(cel(x)) for x in (40, 120)]


def test_pictures_are_paged_and_go_to_the_bin_and_back(api):
    ids = [api.add(f"p{number}.png", plain_png(number)) for number in range(3)]
    assert api.add("again.png", plain_png(0)) == ids[0]
    assert "a.png" in api.refused("POST pictures", files=[("file", "a.png", b"not a picture")])
    first = api("GET pictures?limit=2&name=P")
    second = api(f"GET {first['next']}")
    assert ([each["id"] for each in first["items"] + second["items"]], first["count"], second["next"]) == (ids, 3, None)

    api(f"DELETE pictures/{ids[1]}", status=204)
    api.refused(f"GET pictures/{ids[1]}", status=404)
    api(f"POST bin/{api('GET bin')['items'][0]['id']}/restore")
    assert api(f"GET pictures/{ids[1]}/file") == plain_png(1)


def test_two_keys_become_frames_and_their_span_can_be_edited(api):
    keys = [("first", "a.png", KEYS[0]), ("last", "b.png", KEYS[1])]
    assert "count: " in api.refused("POST inbetweens", {"count": 0}, files=keys)
    started = api("POST inbetweens", {"count": 3, "method": "mesh"}, files=keys, status=202)
    span, job = f"spans/{started['span']['id']}", started["job"]
    assert started["span"]["times"] == [0, 0.25, 0.5, 0.75, 1]
    api.refused(f"GET {job['url']}/download", status=409)
    assert api(f"POST {job['url']}/cancel")["state"] == "cancelled"
    assert "cancelled" in api.refused(f"GET {job['url']}/download?wait=5", status=410)
    api.refused(f"POST {job['url']}/cancel", status=409)
    frames = list(api.unzipped(api(f"POST {job['url']}/retry")).values())
    assert len(frames) == 5
    assert frames[2] == api(f"GET {span}/frames/2.png")
    api.refused(f"GET {span}/frames/5.png", status=404)
    assert api("GET jobs?state=done")["count"] == 1

    anchor = {"side": 0, "point": [40, 60], "places": [[0.5, 80, 35]], "reach": 3}
    edits = api(f"PATCH {span}/edits", {"anchors": {"up": anchor}})["edits"]
    assert (edits["count"], list(edits["anchors"])) == (3, ["up"])
    assert np.nonzero(decoded(api(f"GET {span}/frames/2.png"))[..., 3])[0].mean() < 45
    assert api(f"PATCH {span}/edits", edits)["edits"] == edits
    assert "count: " in api.refused(f"PATCH {span}/edits", {"count": None})
    assert api(f"PATCH {span}/edits", {"anchors": {"up": None}})["edits"]["anchors"] == {}
    assert api.finished(api(f"POST {span}/export", {"format": "gif"}))["file"] == "a_to_b.gif"

    first, last = (started["span"][key]["id"] for key in ("first", "last"))
    assert "needs it" in api.refused(f"DELETE pictures/{first}")
    api(f"DELETE {span}")
    back = api("POST spans", {"first": last, "last": first, "spacing": "slow-in"})
    assert [(each["id"], each["name"]) for each in api("GET spans")["items"]] == [(back["id"], "b to a")]


def test_a_cut_takes_more_keys_and_comes_out_as_cels(api):
    job = api("POST cuts", {"count": 1}, files=[("file", "A1.png", KEYS[0]), ("file", "A2.png", KEYS[1])])
    cut = f"cuts/{api.finished(job)['result']['cut']}"
    api.finished(api(f"POST {cut}/files", {"count": 1}, files=[("file", "A3.png", png_bytes(cel(80, 30)))]))
    first, _ = api(f"GET {cut}")["spans"]
    api.refused(f"DELETE spans/{first['id']}", status=404)
    assert sum(name.endswith(".png") for name in api.unzipped(api(f"POST {cut}/export"))) == 5
    assert api("GET cuts")["count"] == 1
    api(f"DELETE {cut}")
    assert [each["kind"] for each in api("GET bin")["items"]] == ["Cut"]


def test_tags_are_imported_replaced_decided_searched_and_exported(api):
    files = {"a.png": plain_png(1), "a.txt": b"red, hat", "b.png": plain_png(2)}
    api.finished(api("POST tags/import", files=[("file", *file) for file in files.items()]))
    a, b = (each["picture"]["id"] for each in api("GET tags/search")["items"])
    assert api(f"GET pictures/{a}/tags")["tags"] == ["hat", "red"]
    now = api(f"PUT pictures/{a}/tags", {"tags": ["red", "Blue Sky"], "refused": ["night"]})
    assert (now["tags"], now["refused"]) == (["blue_sky", "red"], ["night"])
    api("POST tags/decide", {"tag": "hat", "yes": [b]})
    assert [each["picture"]["id"] for each in api("GET tags/search?query=hat")["items"]] == [b]
    assert {tag["name"]: tag["count"] for tag in api("GET tags")["items"]}["hat"] == 1
    assert api.unzipped(api("POST tags/export", {"format": "hydrus", "query": "-red"})).keys() == {"b.png.txt"}
    assert "No model" in api.refused("POST tags/suggest")
    api.refused("POST tags/suggest", {"model": 5}, status=404)


def test_poses_are_saved_found_exported_and_imported_again(api):
    names = {"stand": "Standing", "run": "Running"}
    poses = {name: {"skeleton": "figure", "points": stored(stance(names[name]))} for name in names}
    pictures = {name: api.add(f"{name}.png", plain_png(number)) for number, name in enumerate(names)}
    saved = {name: api(f"PUT pictures/{pictures[name]}/poses/{name}", poses[name]) for name in names}
    assert len(api("GET skeletons")["items"][0]["points"]) == len(saved["run"]["points"])
    assert "key: " in api.refused(f"PUT pictures/{pictures['run']}/poses/a.b", poses["run"])
    assert "mirrored: Extra" in api.refused("POST poses/search", poses["run"] | {"mirrored": True})
    best = api("POST poses/search", poses["run"] | {"top": 1})["items"]
    assert best == [{"figure": saved["run"], "closeness": "very close", "mirrored": False}]
    assert "landmarks already" in api.refused("POST poses/propose")

    coco = api(f"GET {api.finished(api('POST poses/export'))['url']}/download")
    assert len(json.loads(coco)["annotations"]) == 2
    api(f"DELETE poses/{saved['run']['id']}")
    assert [each["key"] for each in api("GET poses?show=all")["items"]] == ["stand"]
    report = api("POST poses/import", files=[("file", "keypoints.json", coco)])
    assert (report["added"], report["known"]) == (1, 1)
    assert api(f"GET pictures/{pictures['run']}/poses")["items"][0]["points"] == saved["run"]["points"]
