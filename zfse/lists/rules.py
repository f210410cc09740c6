"""The lines of block lists: hosts files, ad blockers' filters and uBlacklist's patterns."""

import re

_HOSTS = re.compile(r"(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*(?:%\w+)?)[ \t]++([^#]+)", re.I)
_THIS_MACHINE = re.compile(r"local(?:host\d?(?:\.localdomain\d?)?)?|broadcasthost|ip6-\w+|[\d.]+", re.I)

_ADBLOCK_HEAD = re.compile(r"!|\[(?:adblock|ublock|adguard)", re.I)
# An exception, a rule that hides part of a page, or one for some requests of any site.
_ADBLOCK_OTHER = re.compile(
    r"@@|[\w.,~*\[\]-]*+(?:#@?[?$%]{0,2}#|\$@?\$)[^\s#]|(?!https?://)[^\s$]*+\$~?[a-z13][\w~=|,.*-]*$|[^\s^]++\^\|?$"
)
_ADBLOCK_SITE = re.compile(r"\|(?:\||https?://)([^\s/^|$]+)[/^|]*+(?:\$(.*))?")
_WHOLE_TLD = re.compile(r"[*.]*[\w-]*")
_NOT_BLOCKING = re.compile(
    r"(?:^|,)(?:badfilter|cookie|csp|header|permissions|redirect-rule|removeheader|removeparam|replace)\b"
)
_NAME_OR_WILDCARD = re.compile(r"\.?[\w*][\w*.-]*")

_MATCH_PATTERN = re.compile(r"(?:\*://([^/\s]+)(\S*)|https?://([^/\s]+)(/\S*\*\S*))(?:\s|$)")
# Unblocking and highlighting, and rules about titles and the like.
_UBLACKLIST_OTHER = re.compile(r"@\d* ?(?:\*|/|https?://)|(?:title|url|host|path|scheme|\$\w+)(?:/.*/| *[\^$*]?=)")
_REGEX = re.compile(r"/(.+)/[imsu]*")


def regex_in(entry: str) -> str | None:
    """What stands between the slashes of a /regular expression/."""
    match = _REGEX.fullmatch(entry)
    return match[1] if match else None


def regex_fault(regex: str) -> str | None:
    try:
        re.compile(regex)
    except (re.error, OverflowError, RecursionError) as error:
        return str(error)
    return None


class Rules:
    """Takes the lines of one file in order."""

    def __init__(self) -> None:
        self.in_adblock_list = False

    def sites(self, line: str) -> list[str] | None:
        """The whole sites that a rule blocks, which may be none. None if the line is no rule."""
        if hosts := _HOSTS.match(line):
            return [name for name in hosts[1].split() if not _THIS_MACHINE.fullmatch(name)]
        if site := _ADBLOCK_SITE.fullmatch(line.partition(" #")[0].rstrip()):
            host, options = site[1], site[2] or ""
            # ||ads. is the start of a name, and ||*.com^$popup,domain=... is not about all of .com.
            whole = not host.endswith(".") and not (options and _WHOLE_TLD.fullmatch(host))
            return [host] if whole and not _NOT_BLOCKING.search(options) else []
        if pattern := _MATCH_PATTERN.match(line):
            host, path = pattern[1] or pattern[3], pattern[2] or pattern[4]
            return [host] if path in (None, "/", "/*") and host.strip("*.") else []
        if _ADBLOCK_HEAD.match(line) or _ADBLOCK_OTHER.match(line) or line.startswith(("||", "|http")):
            self.in_adblock_list = True
            return []
        if _UBLACKLIST_OTHER.match(line):
            return []
        if regex := regex_in(line):
            # To an ad blocker /ads/ is a piece of a path, and would here drop roads.org.
            about_names = "/" not in regex and ("\\." in regex or regex.startswith("^"))
            if self.in_adblock_list:
                return [line] if about_names and not regex_fault(regex) else []
            return None if regex_fault(regex) else [line]
        if self.in_adblock_list and not _is_typed_entry(line):
            return []
        return None


def _is_typed_entry(line: str) -> bool:
    """As users add them below a list that they have pasted."""
    word = line.split()[0]
    if word.startswith(("https://", "http://")):
        return True
    return bool(_NAME_OR_WILDCARD.fullmatch(word)) and not word.endswith((".", "-", "_"))
