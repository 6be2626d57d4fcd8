from tests.annotations.recruiting.owner import owner, prolific

__all__ = ["owner", "prolific"]
