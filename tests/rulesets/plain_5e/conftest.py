from tests.dnd5e.conftest import edition, plain

__all__ = ["edition", "plain"]
