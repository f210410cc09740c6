"""The version of the reader's output.

Readings are stored under it, so raising it has every stored page read again: more than a day for a large zone.
tests/pages/test_version.py fails when the output changes and this does not.
"""

VERSION = 3
