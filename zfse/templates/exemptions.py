"""What the owner's settings and choices say of a page, as signs on its imprint. It needs no store."""

from msgspec.structs import replace

from zfse.config import Config
from zfse.model import Imprint, Page, Sign
from zfse.outcomes import Outcome
from zfse.templates.choices import Choice, read_choices


class Exemptions:
    def __init__(self, config: Config) -> None:
        self._path = config.paths.templates
        junk_filters = [step for step in config.post_crawl_filters if step.type == "builtin.junk_filter"]
        kept = [{name.strip().lower() for name in step.options["keep"]} for step in junk_filters]
        self._keeps_templates = all(Outcome.TEMPLATE in names for names in kept)
        self._choices = read_choices(self._path)

    def reread(self) -> dict[int, Choice]:
        """The owner may choose while a run is going on."""
        self._choices = read_choices(self._path)
        return self._choices

    def is_in_kept_group(self, imprint: Imprint) -> bool:
        return self._choices.get(imprint.shape) == "keep"

    def signed(self, imprint: Imprint, page: Page, *, let_in: bool) -> Imprint:
        """`let_in`: the filters dropped it as junk, and the owner's choice overrode them."""
        signs = imprint.signs | Sign.KEPT_GROUP * let_in
        if page.domain.root or page.domain.kept:
            signs |= Sign.CHOSEN_SITE
        # If the rules call it junk and the filters let it through all the same, the owner wants its kind.
        if self._keeps_templates or any(findings.junk for findings in page.findings.values()):
            signs |= Sign.LET_THROUGH
        return replace(imprint, signs=signs)
