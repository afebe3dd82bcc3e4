"""Every request to the model hub, made through its own client."""

import errno
import io
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from attention.base.errors import InputError

OnBytes = Callable[[str, int], object]  # called with a file's name and the bytes that have arrived
Listing = dict[str, tuple[str, tuple[int, ...]]]  # each tensor's type and shape, in the order of the file
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR)


def has_file(name: str, file: str) -> bool:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        with _explained(name, file):
            get_hf_file_metadata(hf_hub_url(name, file))
    except InputError as error:
        if error.key != "model_missing":
            raise
        return False
    return True


def list_tensors(name: str, file: str) -> Listing:
    """List a file's tensors from its first bytes, without downloading the rest."""
    from huggingface_hub import HfApi

    with _explained(name, file):
        tensors = HfApi().parse_safetensors_file_metadata(name, file).tensors
    return {key: (tensor.dtype, tuple(tensor.shape)) for key, tensor in tensors.items()}


def download(name: str, file: str, progress: OnBytes | None) -> Path:
    """Download a file into the hub's cache. The client keeps it out of there until it is whole."""
    from huggingface_hub import hf_hub_download

    with _explained(name, file):
        remove_orphans(name)
        return Path(hf_hub_download(name, file, tqdm_class=one_bar(file, progress)))


def one_bar(file: str, progress: OnBytes | None) -> Any:
    """The client's progress bar: on the terminal, or else reported to `progress`.

    Xet counts the bytes received apart from those written, and opens a second bar unless one takes both.
    """
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"desc": file, "position": 0}
            options |= {"file": io.StringIO(), "disable": False} if progress else {}
            super().__init__(*args, **options)  # type: ignore[no-untyped-call]
            self.written = self.received = self.arrived = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.written += n or 0
            self.update_transfer(0)

        def update_transfer(self, n: float) -> None:
            self.received += n
            before, self.arrived = self.arrived, min(max(self.written, self.received), self.total or math.inf)
            super().update(self.arrived - before)
            if progress:
                progress(file, int(self.arrived))

        def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None:
            pass

    return Bar


@contextmanager
def _explained(name: str, file: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the network, the disk and the client each raise their own kinds
        raise _explanation(name, file, error) from error


def _explanation(name: str, file: str, error: BaseException) -> InputError:
    from huggingface_hub import errors

    # The client wraps most failed first requests in this.
    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or errors.OfflineModeIsEnabled()
    if isinstance(error, errors.OfflineModeIsEnabled):
        return InputError("model_offline", name=name)
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    if isinstance(error, errors.GatedRepoError) or status == 403:
        return InputError("model_forbidden", name=name, status=status)
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return InputError("model_unknown", name=name)
    if status == 404:
        return InputError("model_missing", name=name, file=file)
    if status:
        return InputError("model_status", name=name, status=status)
    if isinstance(error, OSError) and error.errno in DISK_ERRORS:
        return InputError("model_disk", name=name, reason=error.strerror)
    return InputError("model_download", name=name, reason=type(error).__name__)


def remove_orphans(name: str) -> None:
    """Delete the partial files of killed downloads, which the client never resumes."""
    from filelock import FileLock
    from huggingface_hub import constants

    cache, folder = Path(constants.HF_HUB_CACHE), f"models--{name.replace('/', '--')}"
    for part in (cache / folder).glob("blobs/*.incomplete"):
        lock = cache / ".locks" / folder / f"{part.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, timeout=0):  # a running download holds this lock
            part.unlink()
