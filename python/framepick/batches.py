"""The batches of one rank in each epoch, as a batch sampler for a DataLoader."""

import inspect
import warnings
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._library import Batching, lib
from ._numbering import Key, place_of
from .dataset import Dataset
from .errors import error, to_c_int


class _Position(NamedTuple):
    epoch: int
    batch: int = 0  # how many of the epoch's batches are done


class _Epoch:
    """One rank's batches in one epoch. It holds only arrays, and makes keys on demand."""

    def __init__(self, dataset: Dataset, batching: Batching, number: int) -> None:
        self.number = number
        self._batching = Batching.from_buffer_copy(batching)
        self._batching.epoch = number
        self._starts, self._shapes = dataset._find_shapes(number)
        self.item_count = len(self._shapes)
        self._order = np.empty(self.item_count, np.int64)
        spans = np.empty((self.item_count // batching.world_size + 1, 3), np.int64)
        items = (self._shapes.ctypes.data, self.item_count)
        outputs = (self._order.ctypes.data, spans.ctypes.data)
        count = lib.fp_py_deal_batches(self._batching, *items, *outputs)
        if count < 0:
            raise error("unreadable", "out of memory")
        self._spans = spans[:count].copy()
        self.checksum = zlib.crc32(self._shapes.data, zlib.crc32(self._starts.data))

    def __len__(self) -> int:
        return len(self._spans)

    def batch(self, number: int) -> list[int]:
        """A short batch is filled by repeating its items."""
        start, count, is_repeat = self._spans[number].tolist()
        keys: list[int] = []
        for i in range(self._batching.batch_size):
            key = Key(self._order[start + i % count])
            key.place = place_of(int(key), self._starts, self.number)
            key.array_shape = tuple(self._shapes[key].tolist())
            key.is_repeat = None if self._batching.drops_last else bool(is_repeat or i >= count)
            keys.append(key)
        return keys


class _Pass:
    """One pass over `Batches`.

    It starts at its first batch, since a DataLoader also makes iterators that it never uses.
    """

    def __init__(self, batches: "Batches", lead: int) -> None:
        self._batches = batches
        self._lead = lead  # how many batches the loader asks for before it gives out the first
        self._asked = 0
        self._started: tuple[_Epoch, int] | None = None  # with the number of the first batch
        self.is_overtaken = False  # another epoch was set before the loader gave out a batch

    def __iter__(self) -> "_Pass":
        return self

    def __next__(self) -> list[int]:
        if self.is_overtaken:
            self._change_epoch()
        epoch, first = self._started = self._started or self._batches._start_pass()
        self._batches._pass = self
        number = first + self._asked
        self._asked += 1
        if number >= len(epoch):
            raise StopIteration
        return epoch.batch(number)

    @property
    def given(self) -> int:
        """After its lead, a loader asks once for each batch that it gives out, even at the end."""
        return max(self._asked - self._lead, 0)

    def position_after(self, done: int) -> _Position:
        if not self._started:
            return self._batches._next
        epoch, first = self._started
        if first + done < len(epoch):
            return _Position(epoch.number, first + done)
        return _Position(epoch.number + 1)

    def _change_epoch(self) -> None:
        """A resumed Lightning sets the epoch only after its loader has asked for its lead."""
        self._started, self.is_overtaken = self._batches._start_pass(), False
        warnings.warn(
            f"the loader's workers had begun when epoch {self._started[0].number} was set, so its "
            f"first {self._asked} batches are another epoch's: see Resuming in docs/python.md",
            stacklevel=3,
        )

    # For torchdata's StatefulDataLoader, which saves these at the right batch by itself.

    def state_dict(self) -> dict[str, int]:
        return self.position_after(self._asked)._asdict()

    def load_state_dict(self, state: Mapping[str, int]) -> None:
        self._batches._go_to(_Position(**state))
        self._started, self._asked = None, 0


def _lead_of_calling_loader(batches: "Batches") -> int:
    """How many batches the DataLoader that is starting a pass hands to its workers in advance.

    PyTorch tells a batch sampler nothing of its loader, so that is found among the callers.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code.co_name != "__iter__":
            continue
        caller = frame.f_locals.get("self")
        if getattr(caller, "__dict__", {}).get("batch_sampler") is batches:
            for_each_worker = getattr(caller, "prefetch_factor", 0) or 0
            return int(getattr(caller, "num_workers", 0) * for_each_worker)
    return 0


class Batches:
    """Deals a dataset's items into batches, as a DataLoader's `batch_sampler`.

    Each pass over it is the next epoch, with its own order, clips and crops. A batch holds items of
    one shape. All ranks get the same number of batches, and no item goes to two of them.

    Args:
        dataset: The `Dataset` that the loader reads. The first pass is at its epoch.
        batch_size: The items of each batch, on each rank.
        shuffle: False keeps the dataset's order, as far as the shapes allow.
        seed: The seed of the order, which all ranks must share. Clips and crops have the sampler's.
        rank, world_size: This process's number, from 0, and how many share the dataset.
        drop_last: True leaves out the items that do not fill a batch on every rank. False fills the
            batches with repeats instead, and gives each item the field "repeated".

    Example:
        >>> dataset = Dataset("count.mp4", Sampler("windows", num_frames=10, hop=10), cover=32)
        >>> batches = Batches(dataset, batch_size=2, rank=0, world_size=2)
        >>> [collate([dataset[key] for key in batch])["video"].shape[0] for batch in batches]
        [2, 2]
        >>> batches.epoch
        1
    """

    def __init__(
        self,
        dataset: Dataset,
        batch_size: int,
        *,
        shuffle: bool = True,
        seed: int = 0,
        rank: int = 0,
        world_size: int = 1,
        drop_last: bool = True,
    ) -> None:
        if not isinstance(dataset, Dataset):
            kind = type(dataset).__name__
            raise error("bad_argument", f"Batches needs a framepick.Dataset, and not a {kind}")
        self._dataset = dataset
        self.batch_size = to_c_int("batch_size", batch_size, 1, 24)
        self._batching = Batching(
            self.batch_size, shuffles=bool(shuffle), drops_last=bool(drop_last)
        )
        self._batching.seed = to_c_int("seed", seed, 0, 32)
        self._batching.rank = to_c_int("rank", rank, 0, 31)
        self._batching.world_size = to_c_int("world_size", world_size, 1, 31)
        if rank >= world_size:
            raise error("bad_argument", f"rank is {rank}, not below world_size, {world_size}")
        if world_size > 1 and dataset._is_shard:
            warnings.warn(
                "Batches divides the dataset among the ranks: leave out shard=", stacklevel=2
            )
        self._next = _Position(dataset.epoch)  # where the next pass starts
        self._dataset_epoch = dataset.epoch  # as it was last seen
        self._pass: _Pass | None = None  # the one that was asked last
        self._planned: _Epoch | None = None

    def _plan(self, number: int) -> _Epoch:
        epoch = self._planned
        if epoch is not None and epoch.number == number:
            return epoch
        epoch = self._planned = _Epoch(self._dataset, self._batching, number)
        used = len(epoch) * self.batch_size * self._batching.world_size
        if 2 * used < epoch.item_count:
            warnings.warn(
                f"only {used} of {epoch.item_count} items fill batches of one shape on every rank: "
                "use fewer shapes, smaller batches or drop_last=False",
                stacklevel=3,
            )
        return epoch

    def _follow_dataset(self) -> None:
        """A call of the dataset's set_epoch counts as one of ours."""
        if self._dataset.epoch != self._dataset_epoch:
            self.set_epoch(self._dataset.epoch)

    def _go_to(self, position: _Position) -> None:
        self._next, self._pass = position, None

    def _next_start(self) -> _Position:
        """The last pass does not count if its loader gave out none of its batches."""
        return self._pass.position_after(0) if self._pass and not self._pass.given else self._next

    def _start_pass(self) -> tuple[_Epoch, int]:
        self._follow_dataset()
        number, first = self._next_start()
        epoch = self._plan(number)
        self._next = _Position(number + 1)
        return epoch, first

    def _position(self) -> _Position:
        self._follow_dataset()
        return self._pass.position_after(self._pass.given) if self._pass else self._next

    def __iter__(self) -> Iterator[list[int]]:
        return _Pass(self, _lead_of_calling_loader(self))

    def __len__(self) -> int:
        """The number of this rank's batches in `epoch`."""
        return len(self._plan(self.epoch))

    @property
    def epoch(self) -> int:
        """The epoch of the pass that is under way, or else of the next one."""
        return self._position().epoch

    @property
    def sampler(self) -> "Batches":
        """Lightning calls `batch_sampler.sampler.set_epoch` before each epoch."""
        return self

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass this epoch. A loaded state of the same epoch keeps its place.

        Args:
            epoch: From 0 to 2**32 - 1.
        """
        epoch = to_c_int("epoch", epoch, 0, 32)
        self._dataset_epoch = self._dataset.epoch
        if self._pass and not self._pass.given:
            if epoch == self._next_start().epoch:
                return
            self._pass.is_overtaken = True
        self._go_to(self._next if epoch == self._next.epoch else _Position(epoch))

    def _settings(self, position: _Position) -> dict[str, int]:
        """What the rest of an epoch's batches depend on, but for the rank."""
        batching = self._batching
        return {
            "batch_size": batching.batch_size,
            "world_size": batching.world_size,
            "seed": batching.seed,
            "shuffle": batching.shuffles,
            "drop_last": batching.drops_last,
            "rows": self._dataset._table.hash >> 1,  # some savers refuse an unsigned 64-bit number
            "items": self._plan(position.epoch).checksum if position.batch else 0,
        }

    def state_dict(self, done: int | None = None) -> dict[str, int]:
        """The place after the last batch that the loader gave out. It is the same on all ranks.

        Args:
            done: How many batches of the current pass were used. Give it if something between the
                DataLoader and your loop reads ahead.
        """
        position = self._position()
        if done is not None and self._pass:
            position = self._pass.position_after(to_c_int("done", done, 0, 63))
        return {**position._asdict(), **self._settings(position)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next pass go on from a state, with the same batches, clips and crops.

        Args:
            state: From `state_dict`. In mid-epoch, the items and the arguments must be the same.
        """
        if not all(name in state for name in _Position._fields):
            raise error("bad_argument", "this is no state of Batches")
        epoch = to_c_int("epoch", state["epoch"], 0, 32)
        position = _Position(epoch, to_c_int("batch", state["batch"], 0, 63))
        changed = [
            key for key, value in self._settings(position).items() if state.get(key) != value
        ]
        if changed and position.batch:
            raise error("mismatch", f"the state is from mid-epoch, with other {', '.join(changed)}")
        self._dataset_epoch = self._dataset.epoch
        self._go_to(position)
