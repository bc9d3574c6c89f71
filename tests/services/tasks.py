"""Small parts, and a trace on each machine of the kinds of part that it has run."""

import time

from django.conf import settings

from animestudio.jobs import running, warm_up
from animestudio.jobs.models import Job
from animestudio.jobs.sharing import has_help

_attempt = running.Run._attempt


def _traced(run):
    if run.job.whole_id:
        (settings.HOME / f"ran-{run.job.kind}").touch()
        # These parts are so small that one worker would finish them all before another had woken.
        parts = Job.objects.filter(whole=run.job.whole_id)
        while has_help(run) and parts.count() > 1 and len(set(parts.exclude(worker="").values_list("worker"))) < 2:
            time.sleep(0.05)
    return _attempt(run)


running.Run._attempt = _traced


@warm_up(queue="gpu")
def think_small():
    import torch

    from tagging import spreading
    from tagging.engine import gantree

    torch.set_num_threads(1)
    spreading.STRETCH, gantree.MOST_LEAVES = settings.STRETCH, 2
