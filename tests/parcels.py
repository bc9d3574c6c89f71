"""Sending files as the browser does."""

import json
import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


def parcel_of(files):
    contents = [data.encode() if isinstance(data, str) else data for data in files.values()]
    listing = json.dumps([[name, len(data)] for name, data in zip(files, contents, strict=True)])
    return b"".join([listing.encode(), b"\n", *contents])


def send_piece(client, project, name, start, piece):
    url = reverse("uploads:piece", args=[project.pk, name, start])
    return client.post(url, {"piece": SimpleUploadedFile("blob", piece)}).json()


def send_parcel(client, project, files):
    """In two pieces. Returns its name."""
    name, whole = uuid.uuid4(), parcel_of(files)
    for start, piece in ((0, whole[:100]), (len(whole[:100]), whole[100:])):
        assert send_piece(client, project, name, start, piece) == {}
    return name
