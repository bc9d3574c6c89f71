"""Where the studio's files are kept: a folder, or a bucket that every machine can reach.

A stored file is named like `pictures/3f/3f9a…`. Write it before the row that needs it, and leave deleting it to
`animestudio.upkeep`, so that no crash, and no backup, ever finds a row without its file.
"""

from django.conf import settings

from animestudio.storage.disk import Disk, Stored, Workplace

__all__ = ["Stored", "Workplace", "storage"]


def storage() -> Disk:
    if settings.S3_URL:
        from animestudio.storage.bucket import Bucket  # Its library is slow to load, and optional.

        return Bucket(settings.S3_URL)
    return Disk()
