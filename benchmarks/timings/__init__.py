"""What is timed, in the order in which it runs. Backups come first, while the studio holds nothing else."""

from benchmarks.timings import cuts, drag, files, inbetweens, library, poses, tags

CASES = [case for module in (files, inbetweens, drag, cuts, tags, library, poses) for case in module.cases]
