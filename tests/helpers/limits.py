import resource


def small_disk(size):
    """A `preexec_fn` under which writing fails, as on a full disk, where a file would pass `size` bytes."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
