"""Recognising a full disk, whatever was writing to it."""

import errno


def is_full_disk(error: BaseException) -> bool:
    """Whether a file, SQLite or PostgreSQL had no room. SQLite calls a used-up quota a failed write."""
    driver = error.__cause__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(driver, "sqlite_errorname", None)
        in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
        or getattr(driver, "sqlstate", None) == "53100"
    )
