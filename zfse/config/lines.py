"""Finds the line of config.toml that a message is about. The TOML parser keeps no positions."""

import re

_HEADER = re.compile(r'\s*\[\[?\s*"?(\w+)')
_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*=""")
_TYPE = re.compile(r"""\s*type\s*=\s*["']([^"']+)""")

Table = list[tuple[int, str]]  # numbered lines, the header first


def with_line(message: str, text: str) -> str:
    """The message, led by its line if that can be told."""
    if "(at line " in message or "(at end of document" in message:
        return message
    problem = re.split(r" Did you mean| Choose from", message)[0]
    tables = _tables(text)
    table = _numbered_table(problem, tables) or _table_of_handler(problem, tables) or _named_table(problem, tables)
    lines = table or [line for each in tables for line in each]
    number = _line_of_key(problem, lines) or (table and _line_of_type(table))
    return f"Line {number}: {message}" if number else message


def _tables(text: str) -> list[Table]:
    tables: list[Table] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not tables or _HEADER.match(line):
            tables.append([])
        tables[-1].append((number, line))
    return tables


def _name(table: Table) -> str:
    header = _HEADER.match(table[0][1])
    return header[1] if header else ""


def _numbered_table(problem: str, tables: list[Table]) -> Table:
    place = re.search(r"\[\[(\w+)\]\] #(\d+)", problem)
    if not place:
        return []
    same_name = [table for table in tables if _name(table) == place[1]]
    position = int(place[2]) - 1
    return same_name[position] if position < len(same_name) else []


def _table_of_handler(problem: str, tables: list[Table]) -> Table:
    named = re.findall(r"\b(?:builtin|plugin)\.\w+", problem)
    for table in tables:
        types = [_TYPE.match(line) for _, line in table]
        if any(found and found[1] in named for found in types):
            return table
    return []


def _named_table(problem: str, tables: list[Table]) -> Table:
    if "belongs below" in problem:
        return []
    named = re.findall(r'(?:\[|no table ")(\w+)', problem)
    return next((table for table in tables if _name(table) in named), [])


def _line_of_key(problem: str, lines: Table) -> int | None:
    """Of the key that the message names first."""
    keys = {found[1]: number for number, line in reversed(lines) if (found := _KEY.match(line))}
    return next((keys[word] for word in re.findall(r"[\w-]+", problem) if word in keys), None)


def _line_of_type(table: Table) -> int:
    return next((number for number, line in table if _TYPE.match(line)), table[0][0])
