from django.core.files.storage import FileSystemStorage, Storage


class RemoteStorage(Storage):
    """Like an object store, it opens files but has no path to one."""

    def __init__(self, **options):
        inner = FileSystemStorage(**options)
        self._open, self._save, self.exists, self.delete = inner._open, inner._save, inner.exists, inner.delete
