from collections.abc import Iterator

from animestudio.upkeep import keeps
from interp.cuts.models import Drawn, stored_cel


@keeps("cuts/")
def cels() -> Iterator[str]:
    for cut_id, names in Drawn.objects.values_list("cut_id", "cels").iterator():
        yield from (stored_cel(cut_id, cel) for cel in names)
