import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def ticking(activity: str) -> Iterator[None]:
    """In a terminal, shows a clock beside work that has no count, once that has taken a second."""
    done = threading.Event()

    def tick() -> None:
        with tqdm(desc=activity, bar_format="{desc}: {elapsed}", delay=1, leave=False, disable=None) as clock:
            while not done.wait(0.5):
                clock.update()

    (thread := threading.Thread(target=tick, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
