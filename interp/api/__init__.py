"""In-betweens, for pipelines."""

from ninja import Router

from interp.api import cuts, spans

router = Router()
router.add_router("", spans.router)
router.add_router("", cuts.router)
