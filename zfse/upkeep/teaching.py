"""The owner's word on a group of equal pages. It works beside a running pipeline."""

from zfse.config import Config
from zfse.errors import UsageError
from zfse.filters.marks import site_named
from zfse.filters.refilter import refilter
from zfse.session import session
from zfse.store import Store, groups, imprints
from zfse.templates.choices import Choice, id_of, read_choices, shape_of, write_choice
from zfse.templates.listing import Template, described
from zfse.templates.settling import settle
from zfse.upkeep.one_site import publish

_JUDGED_AT_ONCE = 500  # sites that a rule has dropped; the next run takes the rest


def choose(config: Config, typed: str, choice: Choice | None) -> Template:
    """`typed` is a group's id, or a domain or URL of one of its sites. None takes the choice back."""
    with session(config, exclusive=False) as work:
        store, path = work.store, config.paths.templates
        shape = shape_named(store, typed)
        sample = groups.sample(store, shape, 1)
        if not sample and shape not in read_choices(path):
            raise UsageError(f"There is no group {id_of(shape)}. `zfse templates` lists them.")
        with store.write():  # keeps two commands from editing the file at once
            write_choice(path, shape, choice, sample[0].site if sample else "")
        groups.follow_choices(store, read_choices(path))
        settle(store)
        for site in groups.sites_to_judge(store, shape, _JUDGED_AT_ONCE):
            refilter(store, work.judge, site)
        publish(work)
        return described(store, shape)


def shape_named(store: Store, typed: str) -> int:
    shape = shape_of(typed)
    if shape is not None:
        return shape
    if "." not in typed:
        raise UsageError(f'"{typed:.80}" is neither a domain nor an id from `zfse templates`.')
    site = site_named(store, typed)
    shape = imprints.shape_of_site(store, site)
    if shape is None:
        raise UsageError(
            f"No home page of {site} has been read, so there is nothing to compare others with. "
            f"`zfse why {site} --live` fetches it, and `zfse block {site}` drops this site alone."
        )
    return shape
