"""zfse's reading of real robots.txt files, against known verdicts.

usage: python benchmarks/crawl_robots.py DIR

DIR holds NAME.gz for each row of its INDEX.tsv, which has the columns file, root_allowed_rfc_reading and crawl_delay.
"""

import csv
import gzip
import sys
from pathlib import Path

from measure import report

from zfse.crawl.net import robots


def main(folder):
    rows = list(csv.DictReader((folder / "INDEX.tsv").read_text().splitlines(), delimiter="\t"))
    wrong = 0
    for row in rows:
        rules = robots.parse(gzip.decompress((folder / f"{row['file']}.gz").read_bytes()))
        expected = row["root_allowed_rfc_reading"] == "1", float(row["crawl_delay"] or 0)
        if (found := (rules.allows("/"), rules.crawl_delay)) != expected:
            print(f"{row['file']}: {found}, not {expected}")
            wrong += 1
    report(f"wrong verdicts or delays in {len(rows)} files", wrong)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
