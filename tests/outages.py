"""A studio that fails, as one page sees it."""

from contextlib import contextmanager

from playwright.sync_api import expect


@contextmanager
def full_disk(page, addresses):
    """What is done inside is answered with 507, until the page has said so."""
    page.route(addresses, lambda route: route.fulfill(status=507, json={"error": "The disk is full."}))
    yield
    notice = page.get_by_text("Not saved yet. The disk is full.")
    expect(notice).to_be_visible()
    page.unroute(addresses)
    expect(notice).to_be_hidden()
