"""The counters by which every program notices that the cache's files have changed."""

from typing import NamedTuple

from cdebrowser.store.database import Connection


class Revision(NamedTuple):
    latest: int
    rewritten: int  # the last revision that did more than add files


def revision_of(connection: Connection) -> Revision:
    return Revision(*connection.execute("SELECT revision, rewritten FROM state").fetchone())


def advance(connection: Connection, *, rewritten: bool) -> None:
    connection.execute(
        "UPDATE state SET revision = revision + 1, rewritten = iif(?, revision + 1, rewritten)", (rewritten,)
    )
