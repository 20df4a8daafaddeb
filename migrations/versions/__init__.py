"""One file per revision. Revisions are four-digit numbers, so that they sort in the order they apply."""
