"""The full-text index behind `builtin.basic_indexer`: postings in SQLite blobs, scored with numpy.

Pages are kept in segments, which are written once and merged as they pile up. A page is a row of its segment, and a
term's postings list the rows that have it. A segment is small enough for a search to score all of its rows at once.

    writing    lexicon -> inverting -> blocks, segments -> merging, pairs
    searching  lookup -> scoring, nearness -> matches
"""
