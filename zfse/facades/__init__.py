"""The parts of `Workspace`, one a subject. Each imports its stages late, so that a quick command stays quick."""
