"""Share a run's work out among the flow's tasks."""

from collections.abc import Iterable, Iterator, Sequence

from digitize.batch.files import Document
from digitize.batch.wording import plain

#: For each worker: about ten seconds of its time, beside which a task costs little.
PAGES_A_BATCH = 200


#: A document, and the numbers of some of its pages.
Part = tuple[Document, Sequence[int]]


class Batch:
    """Some pages of some documents. It is no dataclass, since Prefect would search through one."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts

    def __str__(self) -> str:
        first, last = (self.parts[n][0].source for n in (0, -1))
        pages = sum(len(numbers) for _, numbers in self.parts)
        where = first if len(self.parts) == 1 else f"{first} to {last}"
        return plain(f"{pages} page{'s' * (pages != 1)}: {where}")


def batches_of(parts: Iterable[Part], workers: int, divide: bool) -> Iterator[Batch]:
    """In order. Unless parts may be divided, a batch that ends in a long one is longer."""
    batch, room = list[Part](), workers * PAGES_A_BATCH
    for document, numbers in parts:
        while numbers:
            count = min(room, len(numbers)) if divide else len(numbers)
            batch.append((document, numbers[:count]))
            numbers, room = numbers[count:], room - count
            if room <= 0:
                yield Batch(batch)
                batch, room = [], workers * PAGES_A_BATCH
    if batch:
        yield Batch(batch)
