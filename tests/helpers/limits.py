import resource
import signal


def small_disk(size):
    """A `preexec_fn` under which writing fails, as on a full disk, where a file would pass `size` bytes."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit
