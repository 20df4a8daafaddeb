"""Comparing two runs, and deciding whether the later one is worse. Nothing here touches the store or a compiler."""
